/* exercise
title = "Your first index"
task = """
Each thread should square one element, but all blocks work on the same four. Make `i` the thread's place in the whole grid.
"""
hints = [
  "`threadIdx.x` counts within a block, and starts again at 0 in each one.",
  "Before block `blockIdx.x` come that many blocks, of `blockDim.x` threads each.",
]
sizes = ["12", "64", "2000"]
*/
__global__ void square(const float* in, float* out) {
#ifdef START
  int i = threadIdx.x;
#else
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#endif
  out[i] = in[i] * in[i];
}

// n is a multiple of 4.
void solve(const float* in, float* out, int n) {
  square<<<n / 4, 4>>>(in, out);
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* out = new_output<float>(n);
  solve(new_input<float>(n), out, n);
  hand_in(out, n);
}
