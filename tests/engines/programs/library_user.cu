// Launches a kernel of library.cu, then one of its own.
#include <cstdio>

void fill(int* values, int value);

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

int main() {
  int *values, first;
  cudaMalloc(&values, 32 * sizeof(int));
  fill(values, 21);
  twice<<<1, 32>>>(values);
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  printf("%d\n", first);
}
