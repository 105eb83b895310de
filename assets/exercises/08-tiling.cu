/* exercise
title = "Tile a matrix product"
task = """
Each thread fetches a whole row and a whole column from global memory. Let each block fetch 16 × 16 tiles into shared memory once, and multiply from there. `n` is a multiple of 16.
"""
hints = [
  "Declare two `__shared__ float` tiles of `[16][16]`. For each step of 16 along `k`, each thread loads one element of each.",
  "Thread (x, y) loads `a[row * n + k + x]` and `b[(k + y) * n + column]`.",
  "You need a barrier after loading the tiles, and another before they are overwritten.",
]
sizes = ["16", "32", "96"]
limits = [
  ["Each block fetches its rows and columns once, in sectors", "global_load.cost <= 13824"],
]
*/
__global__ void multiply(
    const float* a, const float* b, float* c, int n) {
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * 16 + x;
  int row = blockIdx.y * 16 + y;
  float sum = 0;
#ifdef START
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
#else
  __shared__ float left[16][16], right[16][16];
  for (int k = 0; k < n; k += 16) {
    left[y][x] = a[row * n + k + x];
    right[y][x] = b[(k + y) * n + column];
    __syncthreads();
    for (int j = 0; j < 16; ++j)
      sum += left[y][j] * right[j][x];
    __syncthreads();  // The tiles are free again.
  }
#endif
  c[row * n + column] = sum;
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* a = new_input<float>(n * n);
  float* b = new_input<float>(n * n);
  float* c = new_output<float>(n * n);
  multiply<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n);
  hand_in(c, n * n);
}
