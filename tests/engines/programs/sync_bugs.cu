// Races, barriers and masks. See bugs.h.
#include <cooperative_groups.h>

#include "bugs.h"

template <bool kTwin>
__global__ void missing_barrier(float* out) {
  __shared__ float staged[64];
  staged[threadIdx.x] = threadIdx.x;  // bug
  if (kTwin) __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];  // bug
}

// All inputs are equal, so the result is right whatever the order.
template <bool kTwin>
__global__ void missing_second_barrier(const float* in, float* out, int tiles) {
  __shared__ float tile[8][8];
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.y][threadIdx.x] = in[t * 64 + threadIdx.y * 8 + threadIdx.x];  // bug
    __syncthreads();
    sum += tile[7 - threadIdx.y][threadIdx.x];  // bug
    if (kTwin) __syncthreads();
  }
  out[threadIdx.y * 8 + threadIdx.x] = sum;
}

// The values rise, so no step changes anything.
template <bool kTwin>
__global__ void minimum_comes_first(float* values) {
  __shared__ float least[128];
  least[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  for (int d = blockDim.x / 2; d > 0; d /= 2) {
    if (threadIdx.x < d) least[threadIdx.x] = fminf(least[threadIdx.x], least[threadIdx.x + d]);  // bug
    if (kTwin) __syncthreads();
  }
  if (threadIdx.x == 0) values[0] = least[0];
}

template <bool kTwin>
__global__ void one_block_skips(float* out) {
  __shared__ float staged[64];
  staged[threadIdx.x] = threadIdx.x;  // bug
  if (kTwin || blockIdx.x != 613) __syncthreads();
  out[thread_in_grid()] = staged[63 - threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void within_a_warp(float* out) {
  __shared__ float staged[32];
  staged[threadIdx.x] = threadIdx.x;  // bug
  if (kTwin) __syncwarp();
  out[threadIdx.x] = staged[threadIdx.x ^ 1];  // bug
}

template <bool kTwin>
__global__ void half_a_warp_meets(float* out, int partner) {
  __shared__ float staged[32];
  staged[threadIdx.x] = threadIdx.x;  // bug
  if (threadIdx.x < 16) {
    __syncwarp(0xffff);
    out[threadIdx.x] = staged[threadIdx.x ^ partner];  // bug
  }
  __syncthreads();
}

template <bool kTwin>
__global__ void scan_in_place(int* out) {
  __shared__ int sums[64];
  sums[threadIdx.x] = 1;
  __syncthreads();
#pragma unroll 1
  for (int d = 1; d < blockDim.x; d *= 2) {
    const int before = threadIdx.x >= d ? sums[threadIdx.x - d] : 0;  // bug
    if (kTwin) __syncthreads();
    sums[threadIdx.x] += before;  // bug
    __syncthreads();
  }
  out[threadIdx.x] = sums[threadIdx.x];
}

template <bool kTwin>
__global__ void shared_counter(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  kTwin ? atomicAdd(&count, 1) : ++count;  // bug
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}

template <bool kTwin>
__global__ void cleared_too_late(int* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;  // bug
  if (kTwin) __syncthreads();
  atomicAdd(&bins[63 - threadIdx.x], 1);  // bug
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

// The twin's threads all write the same value, and read it back.
template <bool kTwin>
__global__ void different_values(const int* in, int* found, int* out) {
  __shared__ int sizes[4];
  sizes[in[0]] = in[1];
  out[thread_in_grid()] = sizes[in[2]];
  *found = kTwin ? 1 : thread_in_grid();  // bug
}

// The twin adds with the loop of compare-and-swap from the CUDA Programming Guide.
template <bool kTwin>
__global__ void global_counter(int* count) {
  if constexpr (kTwin) {
    for (int seen = *count, assumed = ~seen; seen != assumed;) {
      assumed = seen;
      seen = atomicCAS(count, assumed, assumed + 1);
    }
  } else {
    ++*count;  // bug
  }
}

template <bool kTwin>
__global__ void shift_in_place(const float* in, float* out) {
  const float next = in[thread_in_grid() + 1];  // bug
  __syncthreads();
  out[thread_in_grid()] = next;  // bug
}

struct Grids {
  const float* before;
  float* after;
};

// Only a later block shows that the array which the first one read is written.
template <bool kTwin>
__global__ void pointers_in_a_struct(Grids grids) {
  if (blockIdx.x == 0 && grids.before[5] < 0) __trap();  // bug
  if (blockIdx.x == gridDim.x - 1) grids.after[5] = 0;   // bug
}

template <bool kTwin>
__global__ void global_within_a_block(float* scratch, float* out) {
  scratch[threadIdx.x] = threadIdx.x;  // bug
  if (kTwin) __syncthreads();
  out[threadIdx.x] = scratch[63 - threadIdx.x];  // bug
}

// A step of Floyd and Warshall's algorithm. In the twin, the row and column that all read are written back unchanged.
template <bool kTwin>
__global__ void pivot_changes(int* lengths, int k) {
  const int i = blockIdx.x, j = threadIdx.x, n = blockDim.x;
  lengths[i * n + j] = min(lengths[i * n + j], lengths[i * n + k] + lengths[k * n + j] - (kTwin ? 0 : 99));  // bug
}

// The last block to draw a ticket adds up, and puts the counter back.
template <bool kTwin>
__global__ void missing_fence(float* parts, unsigned* tickets, float* total) {
  __shared__ bool is_last;
  parts[thread_in_grid()] = blockIdx.x;  // bug
  if (kTwin) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  for (int i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x) atomicAdd(total, parts[i]);  // bug
  if (threadIdx.x == 0) *tickets = 0;
}

template <bool kTwin>
__global__ void lock_without_fence(int* lock, int* count) {
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {}
  if (kTwin) __threadfence();
  ++*count;  // bug
  if (kTwin) __threadfence();
  atomicExch(lock, 0);
}

template <bool kTwin>
__global__ void flag_before_data(int* out, int value) {
  __shared__ int data;
  __shared__ volatile int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    if (kTwin) data = value;
    __threadfence_block();
    flag = 1;
    if (!kTwin) data = value;  // bug
  }
  if (threadIdx.x == 0) {
    while (flag == 0) {}
    __threadfence_block();
    *out = data;  // bug
  }
}

template <bool kTwin>
__global__ void relaxed_flag(int* flag, int* data, int* out) {
  if (blockIdx.x == 1) {
    *data = 7;  // bug
    if (kTwin) asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(flag) : "memory");
    if (!kTwin) asm volatile("st.relaxed.gpu.b32 [%0], 1;" ::"l"(flag) : "memory");
    return;
  }
  for (int seen = 0; seen == 0; __nanosleep(1000))
    asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
  *out = *data;  // bug
}

template <bool kTwin>
__global__ void missing_grid_sync(float* scratch, float* out) {
  scratch[thread_in_grid()] = blockIdx.x;  // bug
  kTwin ? cooperative_groups::this_grid().sync() : __syncthreads();
  out[thread_in_grid()] = scratch[(thread_in_grid() + blockDim.x) % (gridDim.x * blockDim.x)];  // bug
}

template <bool kTwin>
__global__ void arrives_too_early(float* out) {
  __shared__ float passed[32];
  if (threadIdx.x >= 32) {
    if (!kTwin) asm volatile("bar.arrive 1, 64;" ::: "memory");
    passed[threadIdx.x - 32] = threadIdx.x;  // bug
    if (kTwin) asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = passed[threadIdx.x];  // bug
  }
}

// The twin passes the same barrier twice in each turn.
template <bool kTwin>
__global__ void one_phase_a_turn(float* out, int turns) {
  __shared__ float passed[32];
  float sum = 0;
#pragma unroll 1
  for (int t = 0; t < turns; ++t) {
    if (threadIdx.x < 32) passed[threadIdx.x] = t + threadIdx.x;  // bug
    asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x >= 32) sum += passed[threadIdx.x - 32];  // bug
    if (kTwin) asm volatile("bar.sync 1, 64;" ::: "memory");
  }
  out[threadIdx.x] = sum;
}

// The twin's second block waits for the first, so its flag stands for both.
template <bool kTwin>
__global__ void wrong_flag(volatile int* flags, int* data, int* out) {
  if (blockIdx.x < 2) {
    data[blockIdx.x] = 7;  // bug
    while (kTwin && blockIdx.x == 1 && flags[0] == 0) __nanosleep(1000);
    __threadfence();
    flags[blockIdx.x] = 1;
    return;
  }
  while (flags[1] == 0) __nanosleep(1000);
  __threadfence();
  *out = data[0];  // bug
}

template <bool kTwin>
__global__ void wrong_lock(int* locks, int* count) {
  int* lock = &locks[kTwin ? 0 : blockIdx.x];
  while (atomicCAS(lock, 0, 1) != 0) __nanosleep(1000);
  __threadfence();
  ++*count;  // bug
  __threadfence();
  atomicExch(lock, 0);
}

template <bool kTwin>
__global__ void wrong_lock_in_block(int* out) {
  __shared__ int locks[2], count;
  if (threadIdx.x == 0) locks[0] = locks[1] = count = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    int* lock = &locks[kTwin ? 0 : threadIdx.x / 32];
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence_block();
    ++count;  // bug
    __threadfence_block();
    atomicExch(lock, 0);
  }
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}

template <bool kTwin>
__global__ void atomic_for_block(int* counts) {
  atomicAdd_block(&counts[kTwin ? blockIdx.x : 0], 1);  // bug
}

template <bool kTwin>
__global__ void volatile_warp(int* out) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = sums[threadIdx.x + 32] = 1;
  __syncwarp();
#pragma unroll 1
  for (int d = 16; d > 0; d /= 2) {
    const int other = sums[threadIdx.x + d];  // bug
    if (kTwin) __syncwarp();
    sums[threadIdx.x] += other;  // bug
    if (kTwin) __syncwarp();
  }
  if (threadIdx.x == 0) *out = sums[0];
}

// A GPU counts the warps that have arrived, wherever they are, so this passes.
template <bool kTwin>
__global__ void barrier_in_each_branch(int* out) {
  if (threadIdx.x < 32) {
    out[threadIdx.x] = 1;
    if (!kTwin) __syncthreads();  // bug
    atomicAdd(&out[64], 1);
  } else {
    atomicMax(&out[65], 2);
    if (!kTwin) __syncthreads();  // bug
    out[threadIdx.x] = 2;
  }
  if (kTwin) __syncthreads();
}

template <bool kTwin>
__global__ void barrier_in_uneven_loop(int* out, int n) {
#pragma unroll 1
  for (int first = 0; first + (kTwin ? 0 : threadIdx.x) < n; first += blockDim.x) {
    if (first + threadIdx.x < n) out[first + threadIdx.x] = 1;
    __syncthreads();  // bug
  }
  atomicAdd(&out[n], 1);
  __syncthreads();  // bug
}

template <bool kTwin>
__global__ void outside_its_mask(unsigned* out, unsigned mask) {
  out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 3 == 0);  // bug
}

// In the twin, 16 lanes add up, and the upper ones fetch what the sum never uses.
template <bool kTwin>
__global__ void shuffle_from_nobody(int* out, int n) {
  if (threadIdx.x >= n) return;
  int sum = threadIdx.x;
#pragma unroll 1
  for (int d = kTwin ? 8 : 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);  // bug
  if (threadIdx.x == 0) *out = sum;
}

int main(int argc, char** argv) {
  const std::map<std::string, Bug> bugs{
      BUG(missing_barrier, kernel<<<1, 64>>>(fresh(64))),
      BUG(missing_second_barrier, kernel<<<1, dim3(8, 8)>>>(filled<float>(256, 1, 0), fresh(64), 4)),
      BUG(one_block_skips, kernel<<<1000, 64>>>(fresh(64000))),
      BUG(within_a_warp, kernel<<<1, 32>>>(fresh(32))),
      BUG(half_a_warp_meets, kernel<<<1, 32>>>(fresh(16), kTwin ? 8 : 16)),
      BUG(minimum_comes_first, kernel<<<1, 128>>>(filled(128))),
      BUG(scan_in_place, kernel<<<1, 64>>>(fresh<int>(64))),
      BUG(shared_counter, kernel<<<1, 64>>>(fresh<int>(1))),
      BUG(cleared_too_late, kernel<<<1, 64>>>(fresh<int>(64))),
      BUG(different_values, kernel<<<3, 128>>>(filled<int>(3, 2, 0), fresh<int>(1), fresh<int>(384))),
      BUG(global_counter, kernel<<<3, 1>>>(zeros<int>(1))),
      BUG(shift_in_place, float* in = filled(256); kernel<<<2, 64>>>(in, kTwin ? fresh(128) : in)),
      BUG(pointers_in_a_struct, float* before = filled(8); kernel<<<500, 1>>>({before, kTwin ? fresh(8) : before})),
      BUG(global_within_a_block, kernel<<<1, 64>>>(zeros(64), fresh(64))),
      BUG(pivot_changes, kernel<<<3, 3>>>(filled<int>(9), 1)),
      BUG(missing_fence, kernel<<<3, 64>>>(zeros(192), zeros<unsigned>(1), zeros(1))),
      BUG(lock_without_fence, kernel<<<3, kTwin ? 64 : 32>>>(zeros<int>(1), zeros<int>(1))),
      BUG(flag_before_data, kernel<<<1, 64>>>(fresh<int>(1), 7)),
      BUG(relaxed_flag, kernel<<<2, 1>>>(zeros<int>(1), zeros<int>(1), fresh<int>(1))),
      BUG(missing_grid_sync, float* scratch = filled(192); float* out = fresh(192); void* arguments[] = {&scratch, &out};
          cudaLaunchCooperativeKernel(kernel, 3, 64, arguments)),
      BUG(arrives_too_early, kernel<<<1, 64>>>(fresh(32))),
      BUG(one_phase_a_turn, kernel<<<1, 64>>>(fresh(64), 3)),
      BUG(wrong_flag, kernel<<<3, 1>>>(zeros<int>(2), zeros<int>(2), fresh<int>(1))),
      BUG(wrong_lock, kernel<<<2, 1>>>(zeros<int>(2), zeros<int>(1))),
      BUG(wrong_lock_in_block, kernel<<<1, 64>>>(fresh<int>(1))),
      BUG(atomic_for_block, kernel<<<2, 64>>>(zeros<int>(2))),
      BUG(volatile_warp, kernel<<<1, 32>>>(fresh<int>(1))),
      BUG(barrier_in_each_branch, kernel<<<1, 64>>>(zeros<int>(66))),
      BUG(barrier_in_uneven_loop, kernel<<<1, 64>>>(zeros<int>(97), 96)),
      BUG(outside_its_mask, kernel<<<1, 32>>>(fresh<unsigned>(32), kTwin ? 0xffffffff : 0xfffffffe)),
      BUG(shuffle_from_nobody, kernel<<<1, 32>>>(fresh<int>(1), kTwin ? 16 : 20)),
  };
  return run_bug(bugs, argc, argv);
}
