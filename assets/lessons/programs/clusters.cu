// A histogram whose bins are shared out among the four blocks of a cluster.
#include <cooperative_groups.h>

#include "arrays.h"

using cooperative_groups::this_cluster;

__global__ void __cluster_dims__(4)
count(int* in, int* out) {
  __shared__ int bins[32];
  auto cluster = this_cluster();
  int t = threadIdx.x, b = blockIdx.x;
  bins[t] = 0;
  cluster.sync();
  for (int i = 0; i < 4; ++i) {
    int v = in[b * 128 + 32 * i + t];
    int* there = cluster.map_shared_rank(
        bins, v / 32);
    atomicAdd(&there[v % 32], 1);
  }
  cluster.sync();
  out[b * 32 + t] = bins[t];
}

int main() {
  // Each 32 values belong to one block's bins, so that a request has one place to go.
  int* in = filled<int>(1024, [](int i) { return i / 32 % 4 * 32 + i * 5 % 32; });
  int* out = unfilled<int>(256);
  count<<<8, 32>>>(in, out);
  print_sum("bins", out, 256);
}
