// arch: sm_90a
// One warpgroup fetches boxes into a ring of buffers, and gives its registers to the one that uses them.
#include "tensor_maps.h"

constexpr int kStages = 3, kTiles = 8, kSide = 32;

__global__ void __launch_bounds__(256, 1) column_sums(const __grid_constant__ CUtensorMap map, float* out) {
  extern __shared__ __align__(1024) float ring[];
  __shared__ uint64_t full[kStages], empty[kStages];
  if (threadIdx.x < kStages) {
    init_barrier(full + threadIdx.x, 1);
    init_barrier(empty + threadIdx.x, 128);
    fence_for_copies();
  }
  __syncthreads();
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    if (threadIdx.x != 0) return;
    for (int tile = 0; tile < kTiles; ++tile) {
      const int stage = tile % kStages;
      wait(empty + stage, tile / kStages % 2 ^ 1);
      arrive_expecting(full + stage, kSide * kSide * 4);
      load_box(ring + stage * kSide * kSide, &map, blockIdx.x * kSide, tile * kSide, full + stage);
    }
    return;
  }
  const int t = threadIdx.x - 128;
  float sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    const int stage = tile % kStages;
    wait(full + stage, tile / kStages % 2);
    for (int row = t / kSide; row < kSide; row += 4)
      sum += ring[(stage * kSide + row) * kSide + (t % kSide ^ row % 8 * 4)];
    arrive(empty + stage);
  }
  out[blockIdx.x * 128 + t] = sum;
}

int main() {
  float *in = numbers<float>(kTiles * kSide * 2 * kSide), *out = zeros<float>(256);
  const CUtensorMap map = map_of({CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
                                  in,
                                  {2 * kSide, kTiles * kSide},
                                  {2 * kSide * 4},
                                  {kSide, kSide},
                                  CU_TENSOR_MAP_SWIZZLE_128B});
  column_sums<<<2, 256, kStages * kSide * kSide * 4>>>(map, out);
  show("column_sums", out, 256);
}
