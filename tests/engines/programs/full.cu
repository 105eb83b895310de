// Launches that use all of an SM's registers or residency, and so would fail if probes took more.
#include <cooperative_groups.h>

#include <cstdio>

__global__ void __launch_bounds__(1024) many_registers(float* values, int rounds) {
  float held[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) held[i] = values[i * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 48; ++i) held[i] += held[(i + 7) % 48] * 0.5f + 1;
  }
#pragma unroll
  for (int i = 0; i < 48; ++i) values[i * 1024 + threadIdx.x] = held[i];
}

__global__ void whole_grid(int* arrived, int* seen) {
  if (threadIdx.x == 0) atomicAdd(arrived, 1);
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0 && *arrived == gridDim.x) *seen = 1;
}

__global__ void large_shared(int* out) {
  extern __shared__ int tile[];
  tile[16000 + threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = tile[16009];
}

int main() {
  float* values;
  cudaMalloc(&values, 48 * 1024 * sizeof(float));
  cudaMemset(values, 0, 48 * 1024 * sizeof(float));
  many_registers<<<1, 1024>>>(values, 1);

  int* flags;
  cudaMalloc(&flags, 3 * sizeof(int));
  cudaMemset(flags, 0, 3 * sizeof(int));
  int per_sm, sms;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, whole_grid, 256, 0);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  int* seen = flags + 1;
  void* arguments[] = {&flags, &seen};
  cudaLaunchCooperativeKernel(whole_grid, per_sm * sms, 256, arguments);

  cudaFuncSetAttribute(large_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 * 1024);
  large_shared<<<1, 32, 64 * 1024>>>(flags + 2);

  float first;
  int results[3];
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  cudaMemcpy(results, flags, sizeof results, cudaMemcpyDeviceToHost);
  printf("%g %d %d %s\n", first, results[1], results[2], cudaGetErrorName(cudaGetLastError()));
}
