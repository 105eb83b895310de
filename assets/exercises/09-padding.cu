/* exercise
title = "Pad a tile"
task = """
This transpose reads a column of its tile, and all 32 elements of that lie in one bank. Remove the conflicts. `n` is a multiple of 32.
"""
hints = [
  "An element's bank is its place in the tile, modulo 32. How far apart are the elements of a column?",
  "Make each row longer than it need be. Which lengths send a column through all 32 banks?",
]
sizes = ["32", "128"]
limits = [
  ["No bank conflicts", "shared.cost <= shared.ideal"],
  ["A load takes 4 sectors", "global_load.each <= 4"],
  ["A store takes 4 sectors", "global_store.each <= 4"],
]
*/
__global__ void transpose(
    const float* in, float* out, int n) {
#ifdef START
  __shared__ float tile[32][32];
#else
  __shared__ float tile[32][33];
#endif
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  float* out = new_output<float>(n * n);
  transpose<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(new_input<float>(n * n, 100), out, n);
  hand_in(out, n * n);
}
