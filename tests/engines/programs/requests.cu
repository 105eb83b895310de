// Makes one warp request for each row of a table on stdin, in a launch of its own. The columns are those of
// tests/truth/requests.tsv.
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>

struct Row {
  unsigned mask;
  unsigned offsets[32];
};

enum Op { kLoad, kStore, kIncrement, kAdd, kMax, kExchange, kCompareAndSwap };

constexpr unsigned kSharedBytes = 48 * 1024;

template <int kBytes> struct Word;
template <> struct Word<1> { using Type = unsigned char; };
template <> struct Word<2> { using Type = unsigned short; };
template <> struct Word<4> { using Type = unsigned; };
template <> struct Word<8> { using Type = unsigned long long; };
template <> struct Word<16> { using Type = uint4; };

template <bool kShared, Op kOp, int kBytes>
__global__ void request(const __grid_constant__ Row row, char* global, char* results, typename Word<kBytes>::Type value) {
  using T = typename Word<kBytes>::Type;
  extern __shared__ __align__(128) char shared[];
  if ((row.mask >> threadIdx.x & 1) == 0) return;
  T* place = reinterpret_cast<T*>((kShared ? shared : global) + row.offsets[threadIdx.x]);
  T* result = reinterpret_cast<T*>(results) + threadIdx.x;
  if constexpr (kOp == kLoad) *result = *place;
  if constexpr (kOp == kStore) *place = value;
  if constexpr (kOp == kIncrement) atomicAdd(place, 1);
  if constexpr (kOp == kAdd) *result = atomicAdd(place, value);
  if constexpr (kOp == kMax) *result = atomicMax(place, value);
  if constexpr (kOp == kExchange) *result = atomicExch(place, value);
  if constexpr (kOp == kCompareAndSwap) *result = atomicCAS(place, value, value + 1);
}

char* global;
char* results;

template <bool kShared, Op kOp, int... kWidths>
void launch(int bytes, const Row& row) {
  ((bytes == kWidths ? request<kShared, kOp, kWidths><<<1, 32, kSharedBytes>>>(row, global, results, {}) : void()), ...);
}

int main() {
  cudaMalloc(&global, 1 << 24);
  cudaMalloc(&results, 32 * 16);
  std::string space, op;
  std::getline(std::cin, space);
  int bytes, cost;
  Row row;
  while (std::cin >> space >> op >> bytes >> std::hex >> row.mask >> std::dec >> cost) {
    for (unsigned& offset : row.offsets) std::cin >> offset;
    if (space == "global") {
      (op == "load" ? launch<false, kLoad, 1, 2, 4, 8, 16> : launch<false, kStore, 1, 2, 4, 8, 16>)(bytes, row);
      continue;
    }
    if (op == "load") launch<true, kLoad, 1, 2, 4, 8, 16>(bytes, row);
    if (op == "store") launch<true, kStore, 1, 2, 4, 8, 16>(bytes, row);
    if (op == "increment") launch<true, kIncrement, 4>(bytes, row);
    if (op == "add") launch<true, kAdd, 4>(bytes, row);
    if (op == "max") launch<true, kMax, 4>(bytes, row);
    if (op == "exchange") launch<true, kExchange, 4, 8>(bytes, row);
    if (op == "cas") launch<true, kCompareAndSwap, 4, 8>(bytes, row);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
