/* exercise
title = "Guard the end"
task = """
Now `n` can be any number. Launch enough blocks for every element, and keep the threads that are left over away from the arrays.
"""
hints = [
  "`n / 8` rounds down. Which elements get no thread?",
  "`(n + 7) / 8` rounds up. The last block then has threads with `i >= n`.",
  "Only threads with `i < n` may touch the arrays.",
]
sizes = ["10", "16", "5001"]
*/
__global__ void add(
    const float* a, const float* b, float* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef START
  sum[i] = a[i] + b[i];
#else
  if (i < n) sum[i] = a[i] + b[i];
#endif
}

void solve(
    const float* a, const float* b, float* sum, int n) {
#ifdef START
  int blocks = n / 8;
#else
  int blocks = (n + 7) / 8;
#endif
  add<<<blocks, 8>>>(a, b, sum, n);
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* a = new_input<float>(n);
  float* b = new_input<float>(n);
  float* sum = new_output<float>(n);
  solve(a, b, sum, n);
  hand_in(sum, n);
}
