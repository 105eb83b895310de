// The toolkit's ways to copy asynchronously: its primitives, cooperative groups and cuda::pipeline.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cuda/pipeline>

#include "arrays.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 64, kTiles = 5;

__global__ void primitives(const int* in, int* out) {
  __shared__ int buffers[2][kThreads];
  const int t = threadIdx.x;
  in += blockIdx.x * kTiles * kThreads;
  __pipeline_memcpy_async(&buffers[0][t], in + t, 4);
  __pipeline_commit();
  int sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    if (tile + 1 < kTiles) __pipeline_memcpy_async(&buffers[(tile + 1) % 2][t], in + (tile + 1) * kThreads + t, 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    sum = 3 * sum + buffers[tile % 2][kThreads - 1 - t];
    __syncthreads();
  }
  out[blockIdx.x * kThreads + t] = sum;
}

__global__ void groups(const int* in, int* out) {
  __shared__ __align__(16) int buffer[kTiles * kThreads];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, buffer, in + blockIdx.x * kTiles * kThreads, sizeof buffer);
  cg::wait(block);
  int sum = 0;
  for (int i = 0; i < kTiles; ++i) sum = 3 * sum + buffer[threadIdx.x * kTiles + i];
  out[blockIdx.x * kThreads + threadIdx.x] = sum;
}

__global__ void of_block(const int* in, int* out) {
  __shared__ __align__(16) int buffers[2][kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  in += blockIdx.x * kTiles * kThreads;
  int sum = 0;
  for (int tile = 0, fetched = 0; tile < kTiles; ++tile) {
    for (; fetched < kTiles && fetched < tile + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, buffers[fetched % 2], in + fetched * kThreads, sizeof buffers[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum = 3 * sum + buffers[tile % 2][kThreads - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[blockIdx.x * kThreads + threadIdx.x] = sum;
}

int main() {
  const int* in = numbers<int>(2 * kTiles * kThreads);
  int* out = zeros<int>(2 * kThreads);
  primitives<<<2, kThreads>>>(in, out);
  show("primitives", out, 2 * kThreads);
  groups<<<2, kThreads>>>(in, out);
  show("groups", out, 2 * kThreads);
  of_block<<<2, kThreads>>>(in, out);
  show("of_block", out, 2 * kThreads);
}
