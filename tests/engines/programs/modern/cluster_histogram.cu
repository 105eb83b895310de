// A histogram whose bins are spread over the shared memory of a cluster.
#include <cooperative_groups.h>

#include "arrays.h"

constexpr int kBlocks = 4, kBins = 64;

__global__ void __cluster_dims__(kBlocks) histogram(const int* in, int count, int* totals) {
  extern __shared__ int bins[];
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  bins[threadIdx.x] = 0;
  cluster.sync();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(cluster.map_shared_rank(bins, in[i] / kBins) + in[i] % kBins, 1);
  cluster.sync();
  atomicAdd(totals + cluster.block_rank() * kBins + threadIdx.x, bins[threadIdx.x]);
}

// The same spaces, named in the instructions.
__global__ void __cluster_dims__(2) swap(const int* in, int* out) {
  __shared__ __align__(8) int pairs[128];
  __shared__ int sum;
  const int t = threadIdx.x;
  unsigned theirs, their_sum;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(theirs)
      : "r"(unsigned(__cvta_generic_to_shared(pairs))), "r"(blockIdx.x % 2 ^ 1));
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(their_sum)
      : "r"(unsigned(__cvta_generic_to_shared(&sum))), "r"(blockIdx.x % 2 ^ 1));
  if (t == 0) sum = 0;
  asm volatile("barrier.cluster.arrive.aligned;\nbarrier.cluster.wait.aligned;" ::: "memory");
  const int value = in[blockIdx.x * 64 + t];
  asm volatile("st.shared::cluster.v2.u32 [%0], {%1, %2};" ::"r"(theirs + 8 * t), "r"(value), "r"(t) : "memory");
  asm volatile("red.shared::cluster.add.u32 [%0], %1;" ::"r"(their_sum), "r"(value) : "memory");
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
  int back;
  asm volatile("ld.shared::cluster.u32 %0, [%1+4];" : "=r"(back) : "r"(theirs + 8 * (63 - t)) : "memory");
  out[blockIdx.x * 64 + t] = pairs[2 * t] + 256 * back + 65536 * sum;
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

int main() {
  // Whole warps, since with probes a GPU need not rejoin lanes after a loop that has an atomic.
  const int* in = numbers<int>(3008);
  int* out = zeros<int>(kBlocks * kBins);
  histogram<<<2 * kBlocks, kBins, kBins * sizeof(int)>>>(in, 3008, out);
  show("histogram", out, kBlocks * kBins);
  swap<<<4, 64>>>(in, out);
  show("swap", out, 4 * 64);
}
