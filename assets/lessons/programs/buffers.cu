// A warp sums its data tile by tile, with asynchronous copies: into one buffer, into two, and with too short a wait.
#include <cuda_pipeline.h>

#include "arrays.h"

#define commit __pipeline_commit
#define start_copy(to, from) (__pipeline_memcpy_async(&to, &from, sizeof(float)), commit())
// Returns once no more than so many of the thread's copies are unfinished.
#define wait_for_all_but __pipeline_wait_prior

__global__ void one(float* in, float* out) {
  __shared__ float tile[32];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    start_copy(tile[t], in[32 * i + t]);
    wait_for_all_but(0);
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      sum += tile[(t + k) % 32];
    __syncthreads();
  }
  out[t] = sum;
}

template <int Ahead>
__global__ void two(float* in, float* out) {
  __shared__ float tile[2][32];
  int t = threadIdx.x;
  float sum = 0;
  start_copy(tile[0][t], in[t]);
  for (int i = 0; i < 4; ++i) {
    int now = i % 2, next = 1 - now;
    if (i == 3) commit();
    else start_copy(tile[next][t],
                    in[32 * i + 32 + t]);
    wait_for_all_but(Ahead);
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      sum += tile[now][(t + k) % 32];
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
