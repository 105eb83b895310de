// arch: sm_90a
// Bulk copies, the phases of their barriers, and wgmma. See bugs.h. No faulty kernel can hang or end with a copy in flight.
#include "bulk_bugs.h"

template <bool kTwin>
__global__ void bulk_read_early(const float* in, float* out) {
  __shared__ __align__(16) float tile[64];
  __shared__ uint64_t full;
  set_up(&full, 1);
  if (threadIdx.x == 0) {
    arrive_expecting(&full, 256);
    LOAD_BULK(tile, in, 256, &full);  // bug
  }
  kTwin ? wait(&full, 0) : __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];  // bug
  wait(&full, 0);
}

// The faulty kernel arrives late only so that the phase cannot end before its wait, which would then hang.
template <bool kTwin>
__global__ void wrong_parity(const float* in, float* out) {
  __shared__ __align__(16) float tile[64];
  __shared__ uint64_t full;
  set_up(&full, blockDim.x);
  if (threadIdx.x == 0) {
    expect_bytes(&full, 256);
    LOAD_BULK(tile, in, 256, &full);  // bug
  }
  if (kTwin) arrive(&full);
  wait(&full, kTwin ? 0 : 1);
  out[threadIdx.x] = tile[threadIdx.x];  // bug
  if (!kTwin) arrive(&full);
  wait(&full, 0);
}

template <bool kTwin>
__global__ void wrong_barrier(const float* in, float* out) {
  __shared__ __align__(16) float tile[2][64];
  __shared__ uint64_t full[2];
  set_up(&full[0], 1);
  set_up(&full[1], 1);
  if (threadIdx.x < 2) {
    arrive_expecting(&full[threadIdx.x], 256);
    LOAD_BULK(tile[threadIdx.x], in + 64 * threadIdx.x, 256, &full[threadIdx.x]);  // bug
  }
  wait(&full[kTwin ? 1 : 0], 0);
  out[threadIdx.x] = tile[1][threadIdx.x];  // bug
  wait(&full[0], 0);
  wait(&full[1], 0);
}

// The faulty kernel's own waits keep the second copy out of the first phase, and see it to its end.
template <bool kTwin>
__global__ void too_few_bytes(const float* in, float* out) {
  __shared__ __align__(16) float a[64], b[64];
  __shared__ uint64_t full;
  set_up(&full, 1);
  if (threadIdx.x == 0) {
    arrive_expecting(&full, kTwin ? 512 : 256);
    LOAD_BULK(a, in, 256, &full);
    if (!kTwin) wait(&full, 0);
    LOAD_BULK(b, in + 64, 256, &full);  // bug
  }
  __syncwarp();
  wait(&full, 0);
  out[threadIdx.x] = a[threadIdx.x] * b[threadIdx.x];  // bug
  __syncthreads();
  if (kTwin || threadIdx.x != 0) return;
  arrive_expecting(&full, 256);
  wait(&full, 1);
}

// The first warp fetches and the second adds up. Both arrive at `full`, so that neither can get two phases ahead.
template <bool kTwin>
__global__ void stage_not_empty(const float* in, float* out, int tiles) {
  __shared__ __align__(16) float tile[32];
  __shared__ uint64_t full, empty;
  set_up(&full, 33);
  set_up(&empty, 32);
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t < tiles; ++t) {
    if (threadIdx.x == 0) {
      if (kTwin) wait(&empty, t % 2 ^ 1);
      arrive_expecting(&full, 128);
      LOAD_BULK(tile, in + 32 * t, 128, &full);  // bug
      wait(&full, t % 2);
    } else if (threadIdx.x >= 32) {
      arrive(&full);
      wait(&full, t % 2);
      sum += tile[threadIdx.x - 32];  // bug
      arrive(&empty);
    }
  }
  out[threadIdx.x] = sum;
}

template <bool kTwin>
__global__ void source_not_ready(float* out) {
  __shared__ __align__(16) float tile[64];
  tile[threadIdx.x] = threadIdx.x;  // bug
  fence_for_copies();
  if (kTwin) __syncthreads();
  if (threadIdx.x != 0) return;
  STORE_BULK(out, tile, 256);  // bug
  finish_bulk_stores();
}

template <bool kTwin>
__global__ void source_changed_early(float* out, int tiles) {
  __shared__ __align__(16) float tile[64];
#pragma unroll 1
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.x] = t + threadIdx.x;  // bug
    fence_for_copies();
    __syncthreads();
    if (threadIdx.x == 0) {
      STORE_BULK(out + 64 * t, tile, 256);  // bug
      asm volatile("cp.async.bulk.commit_group;" ::: "memory");
      if (kTwin) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
    __syncthreads();
  }
  finish_bulk_stores();
}

// Blocks of 8 by 8, with 128 bytes to the next along k, and 256 to the next along m or n.
__device__ uint64_t describe(const void* tile) { return shared_address(tile) / 16 | 8 << 16 | uint64_t(16) << 32; }

#define MULTIPLY(d, a, b)                                                                                            \
  asm volatile(                                                                                                      \
      "wgmma.fence.sync.aligned;\n"                                                                                  \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;\n"                 \
      "wgmma.commit_group.sync.aligned;"                                                                             \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                                               \
      : "l"(a), "l"(b)                                                                                               \
      : "memory")

template <bool kTwin>
__global__ void tiles_changed_early(const int4* in, float* out, int turns) {
  __shared__ __align__(128) int4 tile[128];
  const uint64_t described = describe(tile);
  float d[4] = {};
#pragma unroll 1
  for (int t = 0; t < turns; ++t) {
    tile[threadIdx.x] = in[t * 128 + threadIdx.x];  // bug
    fence_for_copies();
    __syncthreads();
    MULTIPLY(d, described, described);  // bug
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kTwin ? 0 : 1) : "memory");
    __syncthreads();
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
  out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}

// One thread releases the tile for its whole warpgroup, and the last warp then clears it.
template <bool kTwin>
__global__ void tiles_released_early(const int4* in, float* out) {
  __shared__ __align__(128) int4 tile[128];
  __shared__ uint64_t empty;
  if (threadIdx.x < 128) tile[threadIdx.x] = in[threadIdx.x];
  set_up(&empty, 1);
  if (threadIdx.x >= 128) {
    wait(&empty, 0);
    tile[threadIdx.x - 128] = {};  // bug
  } else {
    const uint64_t described = describe(tile);
    float d[4] = {};
    MULTIPLY(d, described, described);  // bug
    if (!kTwin && threadIdx.x == 0) arrive(&empty);
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
    if (kTwin && threadIdx.x == 0) arrive(&empty);
    out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
  }
}

int main(int argc, char** argv) {
  const std::map<std::string, Bug> bugs{
      BUG(bulk_read_early, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(wrong_parity, kernel<<<1, 64>>>(filled(64), fresh(64))),
      BUG(wrong_barrier, kernel<<<1, 64>>>(filled(128), fresh(64))),
      BUG(too_few_bytes, kernel<<<1, 64>>>(filled(128), fresh(64))),
      BUG(stage_not_empty, kernel<<<1, 64>>>(filled(128), fresh(64), 4)),
      BUG(source_not_ready, kernel<<<1, 64>>>(fresh(64))),
      BUG(source_changed_early, kernel<<<1, 64>>>(fresh(192), 3)),
      BUG(tiles_changed_early, kernel<<<1, 128>>>(reinterpret_cast<int4*>(filled<int>(1536)), fresh(128), 3)),
      BUG(tiles_released_early, kernel<<<1, 160>>>(reinterpret_cast<int4*>(filled<int>(512)), fresh(128))),
  };
  return run_bug(bugs, argc, argv);
}
