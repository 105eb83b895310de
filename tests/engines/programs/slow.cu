// A kernel that takes some seconds on any GPU: each block works for 20 ms, and never for only a few turns.
#include <cstdio>
#include <cstdlib>

__device__ unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void smooth(const float* in, float* out, int n) {
  const unsigned long long start = now_ns();
  int i = (blockIdx.x * blockDim.x + threadIdx.x) % n;
  float sum = 0;
  for (int k = 0; k < 4096 || __any_sync(~0u, now_ns() - start < 20000000); ++k) sum += in[(i + k % 64 * 32) % n];
  out[i] = sum;
}

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? atof(argv[1]) : 3;
  int per_sm, sms;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, smooth, 1024, 0);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = per_sm * sms * int(seconds * 50), n = blocks * 1024;
  float *in, *out;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  cudaMemset(in, 0, n * sizeof(float));
  smooth<<<blocks, 1024>>>(in, out, n);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
