// Writes whose writers are hard for a probe to tell.
#include <mma.h>

__global__ void same_word(int* out) { out[threadIdx.x / 8] = threadIdx.x; }

__global__ void by_tensor_cores(float* out) {
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> tile;
  nvcuda::wmma::fill_fragment(tile, 2.5f);
  nvcuda::wmma::store_matrix_sync(out, tile, 16, nvcuda::wmma::mem_row_major);
}

__global__ void not_modelled(float* out) {
#if __CUDA_ARCH__ >= 800
  asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(out) : "memory");
#endif
  out[threadIdx.x] = 1;
}

int main() {
  int* words;
  float* tiles;
  cudaMalloc(&words, 4 * sizeof(int));
  cudaMalloc(&tiles, 512 * sizeof(float));
  cudaMemset(tiles, 0, 512 * sizeof(float));
  same_word<<<1, 32>>>(words);
  by_tensor_cores<<<1, 32>>>(tiles);
  not_modelled<<<1, 32>>>(tiles);
  return cudaDeviceSynchronize();
}
