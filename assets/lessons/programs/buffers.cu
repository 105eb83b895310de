// A warp sums its data tile by tile, with asynchronous copies: into one buffer, into two, and with too short a wait.
#include <cuda_pipeline.h>

#include "arrays.h"

__device__ void start_copy(float* to, float* from) {
  __pipeline_memcpy_async(to, from, sizeof(float));
  __pipeline_commit();
}

// Returns once no more than so many of the thread's copies are unfinished.
#define wait_for_all_but __pipeline_wait_prior

__device__ float work(float* tile) {
  float sum = 0;
  for (int k = 0; k < 8; ++k)
    sum += tile[(threadIdx.x + k) % 32];
  return sum;
}

__global__ void one(float* in, float* out) {
  __shared__ float tile[32];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    start_copy(&tile[t], &in[32 * i + t]);
    wait_for_all_but(0);
    __syncthreads();
    sum += work(tile);
    __syncthreads();
  }
  out[t] = sum;
}

template <int Ahead>
__global__ void two(float* in, float* out) {
  __shared__ float tile[2][32];
  int t = threadIdx.x;
  float sum = 0;
  start_copy(&tile[0][t], &in[t]);
  for (int i = 1; i <= 4; ++i) {
    if (i < 4)
      start_copy(&tile[i % 2][t],
                 &in[32 * i + t]);
    else __pipeline_commit();
    wait_for_all_but(Ahead);
    __syncthreads();
    sum += work(tile[(i - 1) % 2]);
    __syncthreads();
  }
  out[t] = sum;
}

int main() {
  float* in = filled<float>(128, [](int i) { return i % 10; });
  float* out = unfilled<float>(32);
  one<<<1, 32>>>(in, out);
  print_sum("one", out, 32);
  two<1><<<1, 32>>>(in, out);
  print_sum("two", out, 32);
  two<2><<<1, 32>>>(in, out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
