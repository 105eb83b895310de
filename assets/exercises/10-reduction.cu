/* exercise
title = "Add up in a tree"
task = """
Each block adds up 256 elements, but thread 0 does all of it alone. Let the threads add in pairs, halving the number of values at each step. Keep the threads at work side by side, so that whole warps can rest.
"""
hints = [
  "In the first step, thread `t` adds `part[t + 128]` to `part[t]`, if `t < 128`. Then 64, 32 and so on.",
  "Each step reads what other threads wrote in the one before. Every thread must reach the barrier, so keep it outside the `if`.",
]
sizes = ["256", "100", "5000"]
limits = [
  ["A block makes few requests to load shared memory, since whole warps rest", "shared_load.requests / blocks <= 32"],
  ["No atomics", "shared_atomic.requests + global_atomic.requests == 0"],
  ["No bank conflicts", "shared.cost <= shared.ideal"],
  ["Warps load global memory together", "global_load.lanes >= 30"],
]
*/
__global__ void add_up(const int* in, int* sums, int n) {
  __shared__ int part[256];
  int t = threadIdx.x;
  int i = blockIdx.x * 256 + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
#ifdef START
  if (t == 0)
    for (int k = 1; k < 256; ++k) part[0] += part[k];
#else
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();  // The step is over.
  }
#endif
  if (t == 0) sums[blockIdx.x] = part[0];
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  int blocks = (n + 255) / 256;
  int* sums = new_output<int>(blocks);
  add_up<<<blocks, 256>>>(new_input<int>(n), sums, n);
  hand_in(sums, blocks);
}
