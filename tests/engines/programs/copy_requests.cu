// Makes one warp request for each row of a table on stdin, in a launch of its own. The columns are those of
// tests/truth/copies.tsv.
#include <iostream>
#include <string>

struct Row {
  unsigned writing;
  unsigned reading;
  unsigned shared[32];
  unsigned global[32];
};

constexpr unsigned kSharedBytes = 48 * 1024;

__device__ unsigned place_of(const Row& row) {
  extern __shared__ __align__(1024) char shared[];
  return __cvta_generic_to_shared(shared) + row.shared[threadIdx.x];
}

template <bool kLoads, int kMatrices>
__global__ void rows(const __grid_constant__ Row row, char*, unsigned* results) {
  unsigned a = threadIdx.x, b = 0, c = 0, d = 0;
  const unsigned place = place_of(row);
  if constexpr (kLoads && kMatrices == 1)
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(place));
  if constexpr (kLoads && kMatrices == 2)
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(place));
  if constexpr (kLoads && kMatrices == 4) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(place));
  }
#if __CUDA_ARCH__ >= 900
  if constexpr (!kLoads && kMatrices == 1)
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(place), "r"(a));
  if constexpr (!kLoads && kMatrices == 2)
    asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %1};" ::"r"(place), "r"(a));
  if constexpr (!kLoads && kMatrices == 4)
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %1, %1, %1};" ::"r"(place), "r"(a));
#endif
  results[threadIdx.x] = a + b + c + d;
}

template <bool kSkipsL1, int kBytes>
__global__ void copy(const __grid_constant__ Row row, char* global, unsigned*) {
#if __CUDA_ARCH__ >= 800
  if ((row.writing >> threadIdx.x & 1) == 0) return;
  const char* from = global + row.global[threadIdx.x];
  const unsigned bytes = (row.reading >> threadIdx.x & 1) * kBytes;
  if constexpr (kSkipsL1) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place_of(row)), "l"(from));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(place_of(row)), "l"(from), "n"(kBytes), "r"(bytes));
  }
  asm volatile("cp.async.wait_all;");
#endif
}

template <bool kLoads>
auto rows_for(unsigned lanes) {
  return lanes == 0xff ? rows<kLoads, 1> : lanes == 0xffff ? rows<kLoads, 2> : rows<kLoads, 4>;
}

int main() {
  char* global;
  unsigned* results;
  cudaMalloc(&global, 1 << 20);
  cudaMemset(global, 0, 1 << 20);
  cudaMalloc(&results, 32 * sizeof(unsigned));
  std::string op, measured;
  std::getline(std::cin, op);
  int bytes;
  Row row;
  while (std::cin >> op >> bytes >> std::hex >> row.writing >> row.reading >> std::dec >> measured >> measured >> measured) {
    for (unsigned& offset : row.shared) std::cin >> offset;
    for (unsigned& offset : row.global) std::cin >> offset;
    const auto kernel = op == "ldmatrix"   ? rows_for<true>(row.writing)
                        : op == "stmatrix" ? rows_for<false>(row.writing)
                        : op == "cg"       ? copy<true, 16>
                        : bytes == 4       ? copy<false, 4>
                        : bytes == 8       ? copy<false, 8>
                                           : copy<false, 16>;
    kernel<<<1, 32, kSharedBytes>>>(row, global, results);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
