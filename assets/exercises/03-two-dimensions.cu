/* exercise
title = "Rows and columns"
task = """
Invert an image: each pixel becomes 255 minus itself. The pixels lie row after row. Only the first row is done so far.
"""
hints = [
  "The row comes from `blockIdx.y` and `threadIdx.y`, as the column does from x.",
  "Row `y` starts `y * columns` pixels into the array.",
  "The grid needs enough blocks downwards too, and the guard must test both.",
]
sizes = ["5 7", "8 4", "45 70"]
*/
__global__ void invert(
    const int* in, int* out, int rows, int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef START
  if (x < columns && threadIdx.y == 0)
    out[x] = 255 - in[x];
#else
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < columns && y < rows)
    out[y * columns + x] = 255 - in[y * columns + x];
#endif
}

void solve(const int* in, int* out, int rows, int columns) {
  dim3 block(4, 4);
#ifdef START
  dim3 grid((columns + 3) / 4, 1);
#else
  dim3 grid((columns + 3) / 4, (rows + 3) / 4);
#endif
  invert<<<grid, block>>>(in, out, rows, columns);
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int rows = size_argument(argc, argv, 1), columns = size_argument(argc, argv, 2);
  int* out = new_output<int>(rows * columns);
  solve(new_input<int>(rows * columns, 256), out, rows, columns);
  hand_in(out, rows * columns);
}
