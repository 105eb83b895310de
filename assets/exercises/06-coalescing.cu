/* exercise
title = "Walk along the rows"
task = """
This gives the right answer, but a warp's 32 loads fall in 32 different rows. Make a warp read neighbouring elements.
"""
hints = [
  "The threads of a warp differ in `threadIdx.x`. What does that choose here?",
  "Let x choose the column, and y the row. The grid must change sides too.",
]
sizes = ["5 7", "70 33", "64 256"]
limits = [
  ["Loads take no more sectors than their bytes need", "global_load.cost <= global_load.ideal"],
  ["Nor do stores", "global_store.cost <= global_store.ideal"],
  ["Warps are full", "global_load.lanes >= 32"],
]
*/
__global__ void halve(
    const float* in, float* out, int rows, int columns) {
#ifdef START
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
#else
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
#endif
  int i = row * columns + column;
  if (row < rows && column < columns) out[i] = in[i] / 2;
}

void solve(
    const float* in, float* out, int rows, int columns) {
  dim3 block(32, 4);
#ifdef START
  dim3 grid((rows + 31) / 32, (columns + 3) / 4);
#else
  dim3 grid((columns + 31) / 32, (rows + 3) / 4);
#endif
  halve<<<grid, block>>>(in, out, rows, columns);
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int rows = size_argument(argc, argv, 1), columns = size_argument(argc, argv, 2);
  float* out = new_output<float>(rows * columns);
  solve(new_input<float>(rows * columns), out, rows, columns);
  hand_in(out, rows * columns);
}
