// Bulk copies into shared memory and out of it, plain and joined with what is there.
#include <cuda_fp16.h>

#include "arrays.h"
#include "barriers.h"

constexpr int kCount = 256;

__global__ void reverse(const int* in, int* out) {
  __shared__ __align__(16) int loaded[kCount], reversed[kCount];
  __shared__ uint64_t barrier;
  in += blockIdx.x * kCount;
  if (threadIdx.x == 0) {
    init_barrier(&barrier, 1);
    fence_for_copies();
    arrive_expecting(&barrier, sizeof loaded);
    load_bulk(loaded, in, 48, &barrier);
    load_bulk(loaded + 12, in + 12, sizeof loaded - 48, &barrier);
  }
  __syncthreads();
  wait(&barrier, 0);
  for (int i = threadIdx.x; i < kCount; i += blockDim.x) reversed[i] = loaded[kCount - 1 - i];
  fence_for_copies();
  __syncthreads();
  if (threadIdx.x < 4) {
    const int first = threadIdx.x * kCount / 4;
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(out + blockIdx.x * kCount + first),
                 "r"(shared_address(reversed + first)), "n"(kCount)
                 : "memory");
    finish_bulk_stores();
  }
}

#define JOIN(operation, to, from)                                                                            \
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [%0], [%1], %2;" ::"l"(to), \
               "r"(shared_address(from)), "n"(sizeof from)                                                   \
               : "memory")

__global__ void join(const int* in, int* sums, int* least, int* bits, float* reals, __half* halves, __half* most) {
  __shared__ __align__(16) int whole[64];
  __shared__ __align__(16) float real[64];
  __shared__ __align__(16) __half half[64];
  const int value = in[blockIdx.x * 64 + threadIdx.x] - 100;
  whole[threadIdx.x] = value;
  real[threadIdx.x] = value;
  half[threadIdx.x] = value;
  fence_for_copies();
  __syncthreads();
  if (threadIdx.x != 0) return;
  JOIN("add.s32", sums, whole);
  JOIN("min.s32", least, whole);
  JOIN("xor.b32", bits, whole);
  JOIN("add.f32", reals, real);
  JOIN("add.noftz.f16", halves, half);
  JOIN("max.f16", most, half);
  asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;" ::: "memory");
}

int main() {
  const int* in = numbers<int>(3 * kCount);
  int* out = zeros<int>(3 * kCount);
  reverse<<<3, 64>>>(in, out);
  show("reverse", out, 3 * kCount);
  int *sums = zeros<int>(64), *least = zeros<int>(64), *bits = zeros<int>(64);
  float* reals = zeros<float>(64);
  __half *halves = zeros<__half>(64), *most = zeros<__half>(64);
  join<<<5, 64>>>(in, sums, least, bits, reals, halves, most);
  show("sums", sums, 64);
  show("least", least, 64);
  show("bits", bits, 64);
  show("reals", reals, 64);
  show("halves", halves, 64);
  show("most", most, 64);
}
