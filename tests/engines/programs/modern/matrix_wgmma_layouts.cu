// arch: sm_90a
// wgmma with each swizzle, on tiles that lie along k and on tiles that lie across it.
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int kHalves = 8192;
constexpr int kColumns = 72;
constexpr int kSums = kColumns / 2;

/// All but the address of the tile, which only the kernel knows. `start` counts from there.
std::uint64_t describe(int start, int leading, int stride, int swizzle, int first_line = 0) {
  const std::uint64_t mode = swizzle == 128 ? 1 : swizzle == 64 ? 2 : swizzle == 32 ? 3 : 0;
  return start / 16 | leading / 16 << 16 | std::uint64_t(stride / 16) << 32 | std::uint64_t(first_line) << 49 | mode << 62;
}

#define FOUR(I) "+f"(d[I]), "+f"(d[I + 1]), "+f"(d[I + 2]), "+f"(d[I + 3])

template <int TransposesA, int TransposesB>
__global__ void multiply(const int4* numbers, std::uint64_t a, std::uint64_t b, float* out) {
  __shared__ __align__(1024) int4 tiles[kHalves / 8];
  for (int i = threadIdx.x; i < kHalves / 8; i += 128) tiles[i] = numbers[i];
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  const std::uint64_t base = __cvta_generic_to_shared(tiles) / 16;
  float d[kSums] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;\n"
      "wgmma.mma_async.sync.aligned.m64n72k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, "
      "%14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35}, "
      "%36, %37, 1, 1, 1, %38, %39;\n"
      "wgmma.commit_group.sync.aligned;\n"
      "wgmma.wait_group.sync.aligned 0;"
      : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28), FOUR(32)
      : "l"(base + a), "l"(base + b), "n"(TransposesA), "n"(TransposesB)
      : "memory");
#pragma unroll
  for (int i = 0; i < kSums; ++i) out[i * 128 + threadIdx.x] = d[i];
}

template <int TransposesA, int TransposesB>
void run(const char* name, int swizzle, std::uint64_t a, std::uint64_t b) {
  std::vector<half> host(kHalves);
  unsigned seed = 1;
  for (half& value : host) value = __float2half(float((seed = seed * 1664525 + 1013904223) >> 29) - 4);
  std::vector<float> result(kSums * 128);
  int4* numbers;
  float* out;
  cudaMalloc(&numbers, kHalves * sizeof(half));
  cudaMalloc(&out, result.size() * sizeof(float));
  cudaMemcpy(numbers, host.data(), kHalves * sizeof(half), cudaMemcpyHostToDevice);
  multiply<TransposesA, TransposesB><<<1, 128>>>(numbers, a, b, out);
  cudaMemcpy(result.data(), out, result.size() * sizeof(float), cudaMemcpyDeviceToHost);
  double checksum = 0;
  for (std::size_t i = 0; i < result.size(); ++i) checksum += result[i] * (i % 251 + 1.0);
  std::printf("%s, swizzle %d: %.0f\n", name, swizzle, checksum);
  cudaFree(numbers);
  cudaFree(out);
}

int main() {
  run<0, 0>("along k", 0, describe(0, 128, 256, 0), describe(4096, 1280, 128, 0));
  run<1, 1>("across k", 0, describe(0, 128, 256, 0), describe(4096, 1280, 128, 0));
  for (const int swizzle : {32, 64, 128}) {
    const int block = 8 * swizzle;
    run<0, 0>("along k", swizzle, describe(0, 16, block, swizzle), describe(6144, 16, block, swizzle));
    run<1, 1>("across k", swizzle, describe(0, 2 * block, block, swizzle), describe(6144, block, 3072, swizzle));
  }
  run<0, 1>("further along k", 128, describe(96, 16, 1024, 128), describe(8192, 2048, 1024, 128));
  run<1, 0>("further along k", 64, describe(0, 1024, 512, 64), describe(4096 + 32, 16, 512, 64));
  run<0, 0>("three rows on", 128, describe(384, 16, 1024, 128), describe(6144, 16, 1024, 128));
  run<0, 0>("pattern three rows on", 128, describe(384, 16, 1024, 128, 3), describe(6144, 16, 1024, 128));
}
