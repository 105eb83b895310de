// An array goes to the GPU, is doubled there, and comes back. With an argument, the host reads the GPU's array itself.
#include <cstdio>

__global__ void twice(int* d) {
  d[threadIdx.x] *= 2;
}

int main(int argc, char**) {
  int h[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  int* d;
  cudaMalloc(&d, sizeof h);
  cudaMemcpy(d, h, sizeof h,
      cudaMemcpyHostToDevice);
  twice<<<1, 8>>>(d);
  printf("before: %d\n", h[0]);
  if (argc > 1) printf("%d\n", d[0]);
  cudaMemcpy(h, d, sizeof h,
      cudaMemcpyDeviceToHost);
  printf("after: %d\n", h[0]);
  cudaFree(d);
}
