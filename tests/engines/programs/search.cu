// Each thread stops at the first 7 that it meets, so fewer threads read less of the input and find the same.
#include <cstdio>

#define THREADS 128

__global__ void find_seven(const int* in, int* found, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (in[i] != 7) continue;
    atomicOr(&found[blockIdx.x], 1);
    return;
  }
}

int main() {
  constexpr int kCount = 4096;
  constexpr int kBlocks = THREADS / 16;
  static int numbers[kCount];
  for (int& number : numbers) number = 7;
  int *in, *found;
  cudaMalloc(&in, sizeof numbers);
  cudaMalloc(&found, sizeof(int) * kBlocks);
  cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  cudaMemset(found, 0, sizeof(int) * kBlocks);
  find_seven<<<kBlocks, THREADS>>>(in, found, kCount);
  cudaMemcpy(numbers, found, sizeof(int) * kBlocks, cudaMemcpyDeviceToHost);
  int any = 0;
  for (int i = 0; i < kBlocks; ++i) any |= numbers[i];
  printf("%s\n", any ? "Found" : "Not found");
}
