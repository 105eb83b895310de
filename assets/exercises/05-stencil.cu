/* exercise
title = "Neighbours"
task = """
Each element of `out` should be the sum of the same element of `in` and its two neighbours. A neighbour that does not exist counts as 0.
"""
hints = [
  "What does thread 0 read on its left? What does the last thread read on its right?",
  "Choose with `i > 0 ? in[i - 1] : 0`, and likewise on the right.",
]
sizes = ["12", "1", "1000"]
*/
__global__ void blur(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#ifdef START
  float left = in[i - 1];
  float right = in[i + 1];
#else
  float left = i > 0 ? in[i - 1] : 0;
  float right = i < n - 1 ? in[i + 1] : 0;
#endif
  out[i] = left + in[i] + right;
}

void solve(const float* in, float* out, int n) {
  blur<<<(n + 7) / 8, 8>>>(in, out, n);
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* out = new_output<float>(n);
  solve(new_input<float>(n), out, n);
  hand_in(out, n);
}
