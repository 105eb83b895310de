// One lane of each block polls in a barrier of the grid. The others of its warp must not go on without it.
#include <cooperative_groups.h>

__global__ void mirror(int* first, int* second) {
  const auto grid = cooperative_groups::this_grid();
  first[grid.thread_rank()] = threadIdx.x;
  grid.sync();
  second[grid.thread_rank()] = first[grid.size() - 1 - grid.thread_rank()];
}

int main() {
  int* first;
  int* second;
  cudaMalloc(&first, 8 * 64 * sizeof(int));
  cudaMalloc(&second, 8 * 64 * sizeof(int));
  void* arguments[] = {&first, &second};
  cudaLaunchCooperativeKernel((void*)mirror, 8, 64, arguments);
  cudaLaunchCooperativeKernel((void*)mirror, 8, 48, arguments);
  return cudaDeviceSynchronize();
}
