// Calls a device function that linked_part.cu defines, which needs relocatable device code.
#include <cstdio>

extern __device__ int calls;
__device__ int gather(const int* in, int stride);

__global__ void outer(const int* in, int* out) { out[threadIdx.x] = gather(in, 8) + 3; }

int main() {
  int *in, *out, first, count;
  cudaMalloc(&in, 256 * sizeof(int));
  cudaMalloc(&out, 32 * sizeof(int));
  cudaMemset(in, 0, 256 * sizeof(int));
  outer<<<1, 32>>>(in, out);
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  cudaMemcpyFromSymbol(&count, calls, sizeof count);
  printf("%d %d\n", first, count);
}
