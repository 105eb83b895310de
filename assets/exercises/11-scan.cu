/* exercise
title = "Running totals"
task = """
One block of 256 threads scans `n` elements: `out[i]` should be the sum of `in[0]` to `in[i]`. So far each element gets only its left neighbour. Repeat that step at distances of 1, 2, 4 and so on.
"""
hints = [
  "After the step at distance `d`, each element is the sum of the last `2 * d`.",
  "In each step, every thread must have read before any writes, and written before any reads again.",
]
sizes = ["8", "100", "256"]
limits = [
  ["Few requests to load shared memory", "shared_load.requests <= 200"],
  ["Each element is fetched once, in sectors", "global_load.cost <= 32"],
]
*/
__global__ void scan(const int* in, int* out, int n) {
  __shared__ int total[256];
  int t = threadIdx.x;
  total[t] = t < n ? in[t] : 0;
  __syncthreads();
#ifdef START
  int earlier = t >= 1 ? total[t - 1] : 0;
  __syncthreads();
  total[t] += earlier;
#else
  for (int d = 1; d < 256; d *= 2) {
    int earlier = t >= d ? total[t - d] : 0;
    __syncthreads();  // All have read.
    total[t] += earlier;
    __syncthreads();
  }
#endif
  if (t < n) out[t] = total[t];
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  int* out = new_output<int>(n);
  scan<<<1, 256>>>(new_input<int>(n), out, n);
  hand_in(out, n);
}
