// arch: sm_90a
// Bytes that reach the other blocks of a cluster by themselves, and arrive at barriers there.
#include "tensor_maps.h"

__device__ unsigned in_block(const void* pointer, unsigned rank) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(pointer)), "r"(rank));
  return address;
}

__device__ void sync_cluster() { asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory"); }

// Each block fetches half of a tile for both, once both have used the one before.
__global__ void __cluster_dims__(2) multicast(const __grid_constant__ CUtensorMap map, const int* bias, int* out) {
  __shared__ __align__(128) int tile[8][32], row[64];
  __shared__ uint64_t full, empty;
  const unsigned t = threadIdx.x, rank = __clusterRelativeBlockRank();
  if (t == 0) {
    init_barrier(&full, 1);
    init_barrier(&empty, 2);
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  sync_cluster();
  int sum = 0;
  for (int turn = 0; turn < 3; ++turn) {
    if (t == 0) {
      wait(&empty, turn % 2 ^ 1);
      arrive_expecting(&full, sizeof tile + sizeof row);
      asm volatile(
          "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
          " [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(tile[4 * rank])),
          "l"(&map), "r"(blockIdx.x / 2 * 32), "r"(8 * turn + 4 * rank), "r"(shared_address(&full)), "h"(uint16_t(3))
          : "memory");
      asm volatile(
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
          " [%0], [%1], 128, [%2], %3;" ::"r"(shared_address(row + 32 * rank)),
          "l"(bias + 64 * turn + 32 * rank), "r"(shared_address(&full)), "h"(uint16_t(3))
          : "memory");
    }
    wait(&full, turn % 2);
    for (int y = 0; y < 8; ++y) sum += tile[y][t % 32] * (y + rank + 1) + row[t];
    __syncthreads();
    if (t < 2)
      asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(in_block(&empty, t))
                   : "memory");
  }
  out[blockIdx.x * 64 + t] = sum;
  sync_cluster();
}

__global__ void __cluster_dims__(4) pass_on(const int* in, int* out) {
  __shared__ __align__(16) int mine[64], copied[64], joined[64], stored[64], sum;
  __shared__ uint64_t barrier;
  const unsigned t = threadIdx.x, next = (__clusterRelativeBlockRank() + 1) % 4;
  mine[t] = in[blockIdx.x * 64 + t];
  joined[t] = t;
  if (t == 0) {
    sum = 0;
    init_barrier(&barrier, 1);
    arrive_expecting(&barrier, 4 * sizeof mine);
  }
  fence_for_copies();
  sync_cluster();
  const unsigned theirs = in_block(&barrier, next);
  if (t == 0) {
    asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(
                     in_block(copied, next)),
                 "r"(shared_address(mine)), "r"(theirs)
                 : "memory");
    asm volatile(
        "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0], [%1], 256, "
        "[%2];" ::"r"(in_block(joined, next)),
        "r"(shared_address(mine)), "r"(theirs)
        : "memory");
  }
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(
                   in_block(stored + 63 - t, next)),
               "r"(mine[t]), "r"(theirs)
               : "memory");
  asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];" ::"r"(
                   in_block(&sum, next)),
               "r"(mine[t]), "r"(theirs)
               : "memory");
  wait(&barrier, 0);
  out[blockIdx.x * 64 + t] = copied[t] + 3 * joined[t] + 1000 * stored[t] + 100000 * sum;
  sync_cluster();
}

int main() {
  int *in = numbers<int>(24 * 64), *out = zeros<int>(8 * 64);
  multicast<<<4, 64>>>(map_of({CU_TENSOR_MAP_DATA_TYPE_INT32, in, {64, 24}, {256}, {32, 4}}), numbers<int>(192, 2),
                       out);
  show("multicast", out, 4 * 64);
  pass_on<<<8, 64>>>(in, out);
  show("pass_on", out, 8 * 64);
}
