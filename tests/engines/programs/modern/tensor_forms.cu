// Tensors of one to five axes, with steps, NaN beyond the edge, rounding to tf32, and reductions.
#include "tensor_maps.h"

#define LOAD(axes, corner)                                                    \
  asm volatile("cp.async.bulk.tensor." axes                                   \
               ".shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1, " \
               "{" corner "}], [%2];" ::"r"(shared_address(tile)),            \
               "l"(&map), "r"(shared_address(&barrier))                       \
               : "memory")

template <int Axes>
__global__ void load(const __grid_constant__ CUtensorMap map, int words, unsigned* seen) {
  __shared__ __align__(128) unsigned tile[256];
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) {
    init_barrier(&barrier, 1);
    fence_for_copies();
    arrive_expecting(&barrier, words * 4);
    if (Axes == 1) LOAD("1d", "-4");
    if (Axes == 2) LOAD("2d", "-8, 0");
    if (Axes == 3) LOAD("3d", "4, 1, 2");
    if (Axes == 5) LOAD("5d", "0, 1, 0, 1, 1");
  }
  __syncthreads();
  wait(&barrier, 0);
  for (int i = threadIdx.x; i < words; i += blockDim.x) seen[i] = tile[i];
}

__global__ void add_up(const __grid_constant__ CUtensorMap map, const float* in) {
  __shared__ __align__(128) float tile[8 * 8];
  tile[threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
  fence_for_copies();
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile(
      "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.tile.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),
      "r"(4 * blockIdx.x), "r"(2 * blockIdx.x), "r"(shared_address(tile))
      : "memory");
  finish_bulk_stores();
}

int main() {
  float* in = numbers<float>(1024);
  unsigned* seen = zeros<unsigned>(256);
  constexpr auto kPlain = CU_TENSOR_MAP_SWIZZLE_NONE;
  constexpr auto kNan = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA;
  constexpr auto kFloat = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  load<1><<<1, 32>>>(map_of({kFloat, in, {22}, {}, {32}, kPlain, kNan}), 32, seen);
  show("NaN floats", seen, 32);
  load<2><<<1, 32>>>(map_of({CU_TENSOR_MAP_DATA_TYPE_FLOAT16, in, {13, 3}, {64}, {32, 4}, kPlain, kNan}), 64, seen);
  show("NaN halves", seen, 64);

  const unsigned fine[] = {0x3f801000, 0x3f803000, 0x3f801001, 0xbf800fff,
                           0x7f7fffff, 0x00001800, 0x7f800001, 0x3f802000};
  unsigned* reals = zeros<unsigned>(8);
  check(cudaMemcpy(reals, fine, sizeof fine, cudaMemcpyHostToDevice));
  load<1><<<1, 32>>>(map_of({CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, reals, {8}, {}, {12}}), 12, seen);
  show("tf32", seen + 4, 8);

  load<3><<<1, 32>>>(
      map_of({kFloat, in, {12, 6, 8}, {64, 512}, {8, 6, 7}, kPlain, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, {1, 2, 3}}), 72,
      seen);
  show("steps", seen, 72);
  load<5><<<1, 32>>>(map_of({kFloat, in, {4, 3, 3, 3, 2}, {16, 64, 256, 1024}, {4, 2, 3, 2, 2}}), 96, seen);
  show("five axes", seen, 96);

  float* sums = zeros<float>(16 * 12);
  add_up<<<4, 64>>>(map_of({kFloat, sums, {16, 12}, {64}, {8, 8}}), in);
  show("sums", sums, 16 * 12);
}
