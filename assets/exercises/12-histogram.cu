/* exercise
title = "Count without losing any"
task = """
Count how often each value from 0 to 15 occurs. `counts` starts as zeros. Threads now overwrite each other's counts. Once that is right, let each block count in shared memory first.
"""
hints = [
  "`atomicAdd(&counts[v], 1)` reads, adds and writes in one step.",
  "Give the block a `__shared__ int own[16]`. 16 threads clear it, all count into it, and then those 16 add it to `counts`.",
  "That takes two barriers.",
]
sizes = ["40", "1000", "20000"]
limits = [
  ["At most 16 global atomics for each block", "global_atomic.requests * global_atomic.lanes / blocks < 17"],
]
*/
__global__ void tally(const int* in, int* counts, int n) {
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
#ifdef START
  if (i < n) counts[in[i]] += 1;
#else
  __shared__ int own[16];
  if (t < 16) own[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  if (t < 16) atomicAdd(&counts[t], own[t]);
#endif
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  int* in = new_input<int>(n, 16);
  int* counts = new_zeros<int>(16);
  tally<<<(n + 255) / 256, 256>>>(in, counts, n);
  hand_in(counts, 16);
}
