// Which element of a tile each lane of a wmma fragment holds. CUDA leaves that open, so only a GPU can tell.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <type_traits>
#include <vector>

using namespace nvcuda;

constexpr int kSide = 32;
constexpr int kMostElements = 16;

template <class Use, int M, int N, int K, class Element, class Stored>
__global__ void unpack(const Stored* tile, float* held) {
  constexpr bool kIsSum = std::is_same_v<Use, wmma::accumulator>;
  wmma::fragment<Use, M, N, K, Element, std::conditional_t<kIsSum, void, wmma::row_major>> fragment;
  if constexpr (kIsSum) {
    wmma::load_matrix_sync(fragment, tile, kSide, wmma::mem_row_major);
  } else {
    wmma::load_matrix_sync(fragment, tile, kSide);
  }
  for (int i = 0; i < fragment.num_elements; ++i) held[i * 32 + threadIdx.x] = float(fragment.x[i]);
}

/// The tile is loaded twice: with each element's row as its value, and with its column.
template <class Use, int M, int N, int K, class Element, class Stored = Element>
void show(const char* name) {
  Stored* tile;
  float* held;
  cudaMalloc(&tile, kSide * kSide * sizeof(Stored));
  cudaMalloc(&held, kMostElements * 32 * sizeof(float));
  std::vector<float> places[2];
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<Stored> host(kSide * kSide);
    for (int i = 0; i < kSide * kSide; ++i) host[i] = Stored(float(axis == 0 ? i / kSide : i % kSide));
    cudaMemcpy(tile, host.data(), host.size() * sizeof(Stored), cudaMemcpyHostToDevice);
    places[axis].assign(kMostElements * 32, -1);
    cudaMemcpy(held, places[axis].data(), places[axis].size() * sizeof(float), cudaMemcpyHostToDevice);
    unpack<Use, M, N, K, Element><<<1, 32>>>(tile, held);
    cudaMemcpy(places[axis].data(), held, places[axis].size() * sizeof(float), cudaMemcpyDeviceToHost);
  }
  unsigned checksum = 0;
  for (int i = 0; i < kMostElements * 32; ++i) checksum = checksum * 31 + int(places[0][i] * kSide + places[1][i]);
  std::printf("m%dn%dk%d %s: %08x, and lane 13 has", M, N, K, name, checksum);
  for (int i = 13; i < kMostElements * 32 && places[0][i] >= 0; i += 32) std::printf(" %.0f,%.0f", places[0][i], places[1][i]);
  std::printf("\n");
  cudaFree(tile);
  cudaFree(held);
}

template <int M, int N, int K, class Factor, class Sum, class Stored = Factor>
void show_all() {
  show<wmma::matrix_a, M, N, K, Factor, Stored>("a");
  show<wmma::matrix_b, M, N, K, Factor, Stored>("b");
  if constexpr (!std::is_void_v<Sum>) show<wmma::accumulator, M, N, K, Sum>("c");
}

int main() {
  std::printf("f16\n");
  show_all<16, 16, 16, half, float>();
  show_all<32, 8, 16, half, half>();
  show_all<8, 32, 16, half, float>();
  std::printf("s8\n");
  show_all<16, 16, 16, signed char, void>();
  show<wmma::matrix_b, 8, 32, 16, signed char>("b");
  std::printf("tf32\n");
  show_all<16, 16, 8, wmma::precision::tf32, void, float>();
  std::printf("f64\n");
  show_all<8, 8, 4, double, double>();
}
