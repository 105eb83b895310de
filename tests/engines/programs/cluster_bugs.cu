// Clusters: their barrier, their scope, and the shared memory of other blocks. See bugs.h.
#include <cooperative_groups.h>

#include "bulk_bugs.h"

namespace cg = cooperative_groups;

template <bool kTwin>
__global__ void __cluster_dims__(2) neighbour_read_early(float* out) {
  __shared__ float tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  tile[threadIdx.x] = thread_in_grid();  // bug
  kTwin ? cluster.sync() : __syncthreads();
  out[thread_in_grid()] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[threadIdx.x];  // bug
  cluster.sync();
}

template <bool kTwin>
__global__ void __cluster_dims__(1, 2) sent_after_arriving(float* out) {
  __shared__ float inbox[32];
  const cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  if (!kTwin) cluster.barrier_arrive();
  cluster.map_shared_rank(inbox, cluster.block_rank() ^ 1)[threadIdx.x] = blockIdx.y;  // bug
  if (kTwin) cluster.barrier_arrive();
  cluster.barrier_wait();
  out[blockIdx.y * 64 + thread_in_grid()] = inbox[threadIdx.x];  // bug
  cluster.sync();
}

// The flag, which has no fence and so orders nothing, only keeps the block there on a GPU.
template <bool kTwin>
__global__ void __cluster_dims__(2) neighbour_has_ended(volatile int* is_done, int* out) {
  __shared__ int value;
  const cg::cluster_group cluster = cg::this_cluster();
  value = 1 + blockIdx.x;
  cluster.sync();
  if (blockIdx.x == 1) *is_done = *out = *cluster.map_shared_rank(&value, 0);  // bug
  while (blockIdx.x == 0 && *is_done == 0) __nanosleep(1000);
  if (kTwin) cluster.sync();
}

// The cluster's barrier orders global memory too, but only for its own blocks.
template <bool kTwin>
__global__ void __cluster_dims__(2) other_cluster(float* scratch, float* out) {
  scratch[thread_in_grid()] = blockIdx.x + 1;  // bug
  cg::this_cluster().sync();
  out[thread_in_grid()] = scratch[thread_in_grid() ^ (kTwin ? 32 : 64)];  // bug
}

template <bool kTwin>
__global__ void __cluster_dims__(2) fence_for_cluster(volatile int* flag, int* data, int* out) {
  if (blockIdx.x == (kTwin ? 1 : 2)) {
    *data = 7;  // bug
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
    *flag = 1;
  }
  if (blockIdx.x != 0) return;
  while (*flag == 0) __nanosleep(1000);
  asm volatile("fence.acq_rel.cluster;" ::: "memory");
  *out = *data;  // bug
}

template <bool kTwin>
__global__ void __cluster_dims__(2) fence_for_block(int* out) {
  __shared__ int data, flag;
  const cg::cluster_group cluster = cg::this_cluster();
  flag = 0;
  cluster.sync();
  if (blockIdx.x == 1) {
    *cluster.map_shared_rank(&data, 0) = 7;  // bug
    if (kTwin) asm volatile("fence.acq_rel.cluster;" ::: "memory");
    if (!kTwin) __threadfence_block();
    atomicExch(cluster.map_shared_rank(&flag, 0), 1);
  } else {
    while (atomicAdd(&flag, 0) == 0) __nanosleep(1000);
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
    *out = data;  // bug
  }
  cluster.sync();
}

template <bool kTwin>
__global__ void __cluster_dims__(2) atomic_for_cluster(int* counts) {
  int* count = &counts[kTwin ? blockIdx.x / 2 : 0];
  asm volatile("red.relaxed.cluster.global.add.u32 [%0], 1;" ::"l"(count) : "memory");  // bug
}

__device__ unsigned in_neighbour(const void* pointer) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(pointer)), "r"(blockIdx.x % 2 ^ 1));
  return address;
}

#define SEND(to, value, barrier)                                                                                  \
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(in_neighbour(to)), \
               "r"(value), "r"(in_neighbour(barrier))                                                             \
               : "memory")

template <bool kTwin>
__global__ void __cluster_dims__(2) message_read_early(int* out) {
  __shared__ int inbox[32];
  __shared__ uint64_t full;
  set_up(&full, 1);
  if (threadIdx.x == 0) arrive_expecting(&full, sizeof inbox);
  cg::this_cluster().sync();
  SEND(&inbox[threadIdx.x], thread_in_grid(), &full);  // bug
  kTwin ? wait(&full, 0) : cg::this_cluster().sync();
  out[thread_in_grid()] = inbox[threadIdx.x];  // bug
  wait(&full, 0);
  cg::this_cluster().sync();
}

// The first block fetches for both, and waits only for its own readers.
template <bool kTwin>
__global__ void __cluster_dims__(2) multicast_while_read(const float* in, float* out) {
  __shared__ __align__(16) float tile[32];
  __shared__ uint64_t full;
  set_up(&full, 1);
  float sum = 0;
  cg::this_cluster().sync();
#pragma unroll 1
  for (int t = 0; t < 2; ++t) {
    if (threadIdx.x == 0 && blockIdx.x == 0) LOAD_FOR_PAIR(tile, in + 32 * t, 128, &full);  // bug
    if (threadIdx.x == 0) arrive_expecting(&full, 128);
    wait(&full, t % 2);
    if (!kTwin) cg::this_cluster().sync();
    sum += tile[threadIdx.x];  // bug
    kTwin ? cg::this_cluster().sync() : __syncthreads();
  }
  out[thread_in_grid()] = sum;
}

int main(int argc, char** argv) {
  const std::map<std::string, Bug> bugs{
      BUG(neighbour_read_early, kernel<<<4, 64>>>(fresh(256))),
      BUG(sent_after_arriving, kernel<<<dim3(2, 2), 32>>>(fresh(128))),
      BUG(neighbour_has_ended, kernel<<<2, 1>>>(zeros<int>(1), fresh<int>(1))),
      BUG(other_cluster, kernel<<<4, 32>>>(zeros(128), fresh(128))),
      BUG(fence_for_cluster, kernel<<<4, 1>>>(zeros<int>(1), zeros<int>(1), fresh<int>(1))),
      BUG(fence_for_block, kernel<<<2, 1>>>(fresh<int>(1))),
      BUG(atomic_for_cluster, kernel<<<4, 32>>>(zeros<int>(2))),
      BUG(message_read_early, kernel<<<2, 32>>>(fresh<int>(64))),
      BUG(multicast_while_read, kernel<<<2, 32>>>(filled(64), fresh(64))),
  };
  return run_bug(bugs, argc, argv);
}
