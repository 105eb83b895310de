// Where a block is in its cluster, and what it hands to the next one through shared and global memory.
#include <cooperative_groups.h>

#include "arrays.h"

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 2) places(unsigned* out) {
  __shared__ int word;
  const cg::cluster_group cluster = cg::this_cluster();
  const dim3 at = cluster.block_index(), which = __clusterIdx(), all = __clusterGridDimInClusters();
  const int* last = cluster.map_shared_rank(&word, 3);
  out += 4 * (blockIdx.y * gridDim.x + blockIdx.x);
  out[0] = cluster.block_rank() << 12 | at.x << 8 | at.y << 4 | cluster.num_blocks();
  out[1] = which.x << 12 | which.y << 8 | all.x << 4 | all.y;
  out[2] =
      cluster.query_shared_rank(last) << 12 | __isShared(last) << 8 | __isClusterShared(last) << 4 | (last == &word);
  out[3] = __cvta_generic_to_shared(&word) >> 24;
}

__global__ void ring(const int* in, int* scratch, int* out) {
  __shared__ int mine[64], given[64];
  const cg::cluster_group cluster = cg::this_cluster();
  const int t = threadIdx.x, next = (cluster.block_rank() + 1) % cluster.num_blocks();
  const int first = blockIdx.x - cluster.block_rank();
  mine[t] = in[blockIdx.x * 64 + t];
  scratch[blockIdx.x * 64 + t] = 7 * mine[t];
  cluster.sync();
  cluster.map_shared_rank(given, next)[63 - t] = mine[t];
  const int read = cluster.map_shared_rank(mine, t % cluster.num_blocks())[t / 2 * 2];
  cluster.barrier_arrive();
  const int passed = scratch[(first + next) * 64 + t];
  cluster.barrier_wait();
  out[blockIdx.x * 64 + t] = given[t] + 1000 * read + 1000000 * passed;
}

int main() {
  int* out = zeros<int>(6 * 64);
  places<<<dim3(6, 4), 1>>>((unsigned*)out);
  show("places", out, 4 * 24);
  const int* in = numbers<int>(6 * 64);
  for (const unsigned blocks : {2, 3}) {
    cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {blocks, 1, 1};
    const cudaLaunchConfig_t launch{6, 64, 0, 0, &cluster, 1};
    check(cudaLaunchKernelEx(&launch, ring, in, zeros<int>(6 * 64), out));
    show("ring", out, 6 * 64);
  }
}
