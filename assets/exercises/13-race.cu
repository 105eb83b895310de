/* exercise
title = "A race between blocks"
task = """
Heat spreads for 4 steps: in each, an element becomes the mean of its two old neighbours. The kernel updates in place, so it may read neighbours that are new already. Repair it. The result must end up in `heat`.
"""
hints = [
  "No barrier reaches across blocks. Only the end of a launch does.",
  "Read from one array and write to the other. `spare` is as large as `heat`.",
  "The two ends must be copied too. Swap the arrays after each step.",
]
sizes = ["12", "1000"]
*/
#ifdef START
__global__ void spread(float* heat, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // The two ends stay as they are.
  if (i > 0 && i < n - 1)
    heat[i] = (heat[i - 1] + heat[i + 1]) / 2;
}

void solve(float* heat, float* spare, int n) {
  for (int step = 0; step < 4; ++step)
    spread<<<(n + 7) / 8, 8>>>(heat, n);
}
#else
__global__ void spread(const float* old, float* next, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1)
    next[i] = (old[i - 1] + old[i + 1]) / 2;
  else if (i < n)
    next[i] = old[i];
}

void solve(float* heat, float* spare, int n) {
  for (int step = 0; step < 4; step += 2) {
    spread<<<(n + 7) / 8, 8>>>(heat, spare, n);
    spread<<<(n + 7) / 8, 8>>>(spare, heat, n);
  }
}
#endif

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* heat = new_input<float>(n, 100);
  solve(heat, new_output<float>(n), n);
  hand_in(heat, n);
}
