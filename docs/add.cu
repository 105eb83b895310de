#include <cstdio>

__global__ void add(const int* a, const int* b, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}

int main() {
  int ones[10] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  int tens[10] = {0, 10, 20, 30, 40, 50, 60, 70, 80, 90};
  int sums[10], *a, *b, *c;
  cudaMalloc(&a, sizeof ones);
  cudaMalloc(&b, sizeof tens);
  cudaMalloc(&c, sizeof sums);
  cudaMemcpy(a, ones, sizeof ones, cudaMemcpyHostToDevice);
  cudaMemcpy(b, tens, sizeof tens, cudaMemcpyHostToDevice);

  add<<<3, 4>>>(a, b, c, 10);

  cudaMemcpy(sums, c, sizeof sums, cudaMemcpyDeviceToHost);
  printf("The last sum is %d\n", sums[9]);
}
