// Asynchronous copies, cuda::barrier and cuda::pipeline. See bugs.h.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "bugs.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

using Barrier = cuda::barrier<cuda::thread_scope_block>;

template <bool kTwin>
__global__ void copy_never_awaited(const float* in, float* out) {
  __shared__ float tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // bug
  __pipeline_commit();
  if (kTwin) __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // bug
}

// A thread needs no barrier to read what it has waited for itself.
template <bool kTwin>
__global__ void own_copy_read_early(const float* in, float* out) {
  __shared__ float tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // bug
  __pipeline_commit();
  if (kTwin) __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[threadIdx.x];  // bug
  __pipeline_wait_prior(0);
}

template <bool kTwin>
__global__ void wait_after_barrier(const float* in, float* out) {
  __shared__ float tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // bug
  __pipeline_commit();
  if (!kTwin) __syncthreads();
  __pipeline_wait_prior(0);
  if (kTwin) __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void lanes_do_not_meet(const float* in, float* out) {
  __shared__ float tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // bug
  if (!kTwin) __syncwarp();
  __pipeline_commit();
  __pipeline_wait_prior(0);
  if (kTwin) __syncwarp();
  out[threadIdx.x] = tile[31 - threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void never_committed(const float* in, float* out) {
  __shared__ float tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // bug
  if (kTwin) __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // bug
}

// The last turn starts no copy. The twin commits an empty group there, so that its wait still covers the last tile.
template <bool kTwin>
__global__ void last_tile_in_flight(const float* in, float* out, int tiles) {
  __shared__ float tile[2][64];
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t <= tiles; ++t) {
    if (t < tiles) __pipeline_memcpy_async(&tile[t % 2][threadIdx.x], &in[t * 64 + threadIdx.x], 4);  // bug
    if (kTwin || t < tiles) __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (t > 0) sum += tile[(t - 1) % 2][63 - threadIdx.x];  // bug
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

// All inputs are equal, so the result is right whatever the order.
template <bool kTwin>
__global__ void refilled_while_read(const float* in, float* out, int tiles) {
  __shared__ float tile[64];
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t < tiles; ++t) {
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[t * 64 + threadIdx.x], 4);  // bug
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    sum += tile[63 - threadIdx.x];  // bug
    if (kTwin) __syncthreads();
  }
  out[threadIdx.x] = sum;
}

// The twin's lanes need no __syncwarp(), since they meet at the instruction.
template <bool kTwin>
__global__ void rows_loaded_early(const int4* in, int* out) {
  __shared__ int4 rows[8];
  if (threadIdx.x < 8) __pipeline_memcpy_async(&rows[threadIdx.x], &in[threadIdx.x], 16);  // bug
  __pipeline_commit();
  if (kTwin) __pipeline_wait_prior(0);
  const unsigned row = __cvta_generic_to_shared(&rows[7 - threadIdx.x % 8]);
  int pair;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(pair) : "r"(row) : "memory");  // bug
  out[threadIdx.x] = pair;
  __pipeline_wait_prior(0);
}

template <bool kTwin>
__global__ void barrier_not_told(const float* in, float* out) {
  __shared__ float tile[64];
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  if (kTwin) cuda::memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(float), barrier);
  if (!kTwin) __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // bug
  barrier.arrive_and_wait();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void written_after_arriving(float* out, int turns) {
  __shared__ float tile[2][64];
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t < turns; ++t) {
    if (kTwin || t == 0) tile[t % 2][threadIdx.x] = t + threadIdx.x;
    Barrier::arrival_token token = barrier.arrive();
    if (!kTwin && t > 0) tile[t % 2][threadIdx.x] = t * threadIdx.x;  // bug
    barrier.wait(std::move(token));
    sum += tile[t % 2][63 - threadIdx.x];  // bug
  }
  out[threadIdx.x] = sum;
}

template <bool kTwin>
__global__ void stage_released_early(const float* in, float* out, int tiles) {
  __shared__ float tile[64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t < tiles; ++t) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&tile[threadIdx.x], &in[t * 64 + threadIdx.x], cuda::aligned_size_t<4>(4), pipeline);  // bug
    pipeline.producer_commit();
    pipeline.consumer_wait();
    if (!kTwin) pipeline.consumer_release();
    sum += tile[63 - threadIdx.x];  // bug
    if (kTwin) pipeline.consumer_release();
  }
  out[threadIdx.x] = sum;
}

// The flag, which has no fence and so orders nothing, only keeps a GPU from hanging.
template <bool kTwin>
__global__ void barrier_used_early(int* out) {
  __shared__ Barrier barrier;
  __shared__ volatile int is_ready;
  if (threadIdx.x == 0) is_ready = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    init(&barrier, blockDim.x);  // bug
    asm volatile("" ::: "memory");
    is_ready = 1;
  }
  while (is_ready == 0) {}
  if (kTwin) __syncthreads();
  barrier.arrive_and_wait();  // bug
  out[threadIdx.x] = 1;
}

int main(int argc, char** argv) {
  const std::map<std::string, Bug> bugs{
      BUG(copy_never_awaited, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(own_copy_read_early, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(wait_after_barrier, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(lanes_do_not_meet, kernel<<<1, 32>>>(filled(32), fresh(32))),
      BUG(never_committed, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(last_tile_in_flight, kernel<<<1, 64>>>(filled(256), fresh(64), 4)),
      BUG(refilled_while_read, kernel<<<1, 64>>>(filled<float>(256, 1, 0), fresh(64), 4)),
      BUG(rows_loaded_early, kernel<<<1, 32>>>(reinterpret_cast<int4*>(filled<int>(32)), fresh<int>(32))),
      BUG(barrier_not_told, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(written_after_arriving, kernel<<<1, 64>>>(fresh(64), kTwin ? 5 : 2)),
      BUG(stage_released_early, kernel<<<1, 64>>>(filled(256), fresh(64), 4)),
      BUG(barrier_used_early, kernel<<<1, 64>>>(fresh<int>(64))),
  };
  return run_bug(bugs, argc, argv);
}
