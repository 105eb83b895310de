// Boxes of a matrix as each swizzle lays them out, over its edges too, with maps in each kind of memory.
#include "tensor_maps.h"

constexpr int kRows = 20, kColumns = 40, kBoxRows = 16;

__constant__ CUtensorMap constant_map;

// Shows the tile as it lies in shared memory, and stores it to the same place of another matrix.
__device__ void pass_through(const CUtensorMap* from, const CUtensorMap* to, int columns, int x, int y, int* seen) {
  __shared__ __align__(1024) int tile[kBoxRows * 32];
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) {
    init_barrier(&barrier, 1);
    fence_for_copies();
    arrive_expecting(&barrier, kBoxRows * columns * 4);
    load_box(tile, from, x, y, &barrier);
  }
  __syncthreads();
  wait(&barrier, 0);
  for (int i = threadIdx.x; i < kBoxRows * columns; i += blockDim.x) seen[i] = tile[i];
  if (threadIdx.x != 0) return;
  store_box(to, max(x, 0), max(y, 0), tile);
  finish_bulk_stores();
}

__global__ void by_argument(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to,
                            int columns, int x, int y, int* seen) {
  pass_through(&from, &to, columns, x, y, seen);
}

__global__ void from_memory(const CUtensorMap* to, int columns, int x, int y, int* seen) {
  pass_through(&constant_map, to, columns, x, y, seen);
}

int main() {
  int* in = numbers<int>(kRows * kColumns);
  CUtensorMap* in_global = zeros<CUtensorMap>(1);
  const struct {
    CUtensorMapSwizzle swizzle;
    unsigned columns;
    int x, y;
  } cases[] = {{CU_TENSOR_MAP_SWIZZLE_NONE, 12, -4, -1},
               {CU_TENSOR_MAP_SWIZZLE_32B, 8, 4, 2},
               {CU_TENSOR_MAP_SWIZZLE_64B, 16, 32, 0},
               {CU_TENSOR_MAP_SWIZZLE_128B, 32, 16, 8}};
  for (const auto& each : cases) {
    int *out = zeros<int>(kRows * kColumns), *seen = zeros<int>(kBoxRows * 32);
    const auto map = [&](int* array) {
      return map_of({CU_TENSOR_MAP_DATA_TYPE_INT32,
                     array,
                     {kColumns, kRows},
                     {kColumns * 4},
                     {each.columns, kBoxRows},
                     each.swizzle});
    };
    const CUtensorMap from = map(in), to = map(out);
    if (each.columns <= 12) {
      by_argument<<<1, 64>>>(from, to, each.columns, each.x, each.y, seen);
    } else {
      check(cudaMemcpyToSymbol(constant_map, &from, sizeof from));
      check(cudaMemcpy(in_global, &to, sizeof to, cudaMemcpyHostToDevice));
      from_memory<<<1, 64>>>(in_global, each.columns, each.x, each.y, seen);
    }
    show("tile", seen, kBoxRows * each.columns);
    show("stored", out, kRows * kColumns);
  }
}
