// Reads a number from stdin, and launches in a loop. With an argument, the data differs from run to run.
#include <unistd.h>

#include <cstdio>

__global__ void scale(int* data, int factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = data[i];
  if (threadIdx.x % 2 == 0) value += factor;
  data[i] = value;
}

__global__ void tally(const int* data, int* bins) {
  __shared__ int staged[128];
  for (int k = 0; k < 4; ++k) staged[k * 32 + threadIdx.x] = data[k * 32 + threadIdx.x];
  __syncthreads();
  int at = 4 * threadIdx.x;
  int sum = staged[at] + staged[at + 1] + staged[at + 2] + staged[at + 3];
  sum += __shfl_xor_sync(0xffffffffu, sum, 4);
  atomicAdd(&bins[threadIdx.x % 5], sum);
}

int main(int argc, char**) {
  int factor = 0;
  if (scanf("%d", &factor) != 1) return 1;
  int host[72 * 64] = {argc > 1 ? getpid() : 0};
  int* data;
  int* bins;
  cudaMalloc(&data, sizeof host);
  cudaMalloc(&bins, 5 * sizeof(int));
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  for (int turn = 0; turn < 20; ++turn) {
    scale<<<72, 64>>>(data, factor);  // Too many threads to be traced whole.
    cudaMemcpy(host, data, sizeof(int), cudaMemcpyDefault);
  }
  cudaMemset(bins, 0, 5 * sizeof(int));
  tally<<<1, 32>>>(data, bins);
  for (int turn = 0; turn < 1000; ++turn) cudaMemcpy(host, bins, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(data);
  printf("factor %d, bin %d\n", factor, host[0]);
}
