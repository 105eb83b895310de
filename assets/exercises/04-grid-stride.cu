/* exercise
title = "A grid that is too small"
task = """
The harness launches `twice` with 2 blocks of 8 threads, however many elements there are. Make those 16 threads double them all.
"""
hints = [
  "Each thread needs a loop.",
  "In each turn the whole grid moves on by its own size, `gridDim.x * blockDim.x`.",
]
sizes = ["40", "5", "1003"]
limits = [
  ["Neighbouring threads load neighbouring elements", "global_load.each <= 1"],
]
*/
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef START
  if (i < n) out[i] = 2 * in[i];
#else
  for (; i < n; i += gridDim.x * blockDim.x)
    out[i] = 2 * in[i];
#endif
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* out = new_output<float>(n);
  twice<<<2, 8>>>(new_input<float>(n), out, n);
  hand_in(out, n);
}
