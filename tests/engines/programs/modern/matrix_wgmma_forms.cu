// arch: sm_90a
// wgmma in each of its types. The first product sets the sum, and the second, whose A is in registers, adds to it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdint>
#include <cstdio>
#include <type_traits>
#include <vector>

constexpr int kWords = 1024;

#define SUM8 " {%0, %1, %2, %3, %4, %5, %6, %7},"

#define PRODUCTS(NAME, FORM, FIRST_OPTIONS, SECOND_OPTIONS) \
  __global__ void NAME(const unsigned* numbers, unsigned* out, int accumulates) { \
    __shared__ __align__(128) unsigned tiles[kWords]; \
    for (int i = threadIdx.x; i < kWords; i += 128) tiles[i] = numbers[i]; \
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); \
    __syncthreads(); \
    const std::uint64_t a = __cvta_generic_to_shared(tiles) / 16 | 8 << 16 | 16ULL << 32; \
    const uint4 held = ((const uint4*)numbers)[threadIdx.x]; \
    unsigned d[8]; \
    for (unsigned& word : d) word = threadIdx.x << 23; \
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %14, 0;\nwgmma.fence.sync.aligned;\n" \
                 "wgmma.mma_async.sync.aligned." FORM " %8, %9, p" FIRST_OPTIONS ";\n" \
                 "wgmma.mma_async.sync.aligned." FORM " {%10, %11, %12, %13}, %8, 1" SECOND_OPTIONS ";\n" \
                 "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;\n}" \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7]) \
                 : "l"(a), "l"(a + 128), "r"(held.x), "r"(held.y), "r"(held.z), "r"(held.w), "r"(accumulates) \
                 : "memory"); \
    for (int i = 0; i < 8; ++i) out[i * 128 + threadIdx.x] = d[i]; \
  }

PRODUCTS(f16, "m64n16k16.f32.f16.f16" SUM8, ", -1, 1, 0, 0", ", 1, -1, 0")
PRODUCTS(f16_into_f16, "m64n32k16.f16.f16.f16" SUM8, ", 1, 1, 0, 1", ", 1, 1, 1")
PRODUCTS(bf16, "m64n16k16.f32.bf16.bf16" SUM8, ", -1, -1, 1, 0", ", 1, 1, 0")
PRODUCTS(tf32, "m64n16k8.f32.tf32.tf32" SUM8, ", 1, 1", ", -1, 1")
PRODUCTS(e4m3, "m64n16k32.f32.e4m3.e4m3" SUM8, ", 1, 1", ", 1, 1")
PRODUCTS(e5m2_into_f16, "m64n32k32.f16.e5m2.e5m2" SUM8, ", 1, -1", ", 1, 1")
PRODUCTS(s8, "m64n16k32.s32.s8.s8" SUM8, "", "")
PRODUCTS(u8_by_s8, "m64n16k32.satfinite.s32.u8.s8" SUM8, "", "")
PRODUCTS(b1, "m64n16k256.s32.b1.b1.and.popc" SUM8, "", "")

template <class Element, class Sum>
void run(const char* name, void (*kernel)(const unsigned*, unsigned*, int)) {
  std::vector<Element> host(kWords * 4 / sizeof(Element));
  unsigned seed = 1;
  for (Element& value : host) {
    seed = seed * 1664525 + 1013904223;
    if constexpr (std::is_integral_v<Element>) {
      value = Element(seed >> 24);
    } else {
      value = Element(float(seed >> 29) - 4);
    }
  }
  unsigned *numbers, *out;
  cudaMalloc(&numbers, kWords * 4);
  cudaMalloc(&out, kWords * 4);
  cudaMemcpy(numbers, host.data(), kWords * 4, cudaMemcpyHostToDevice);
  kernel<<<1, 128>>>(numbers, out, 0);
  std::vector<Sum> result(kWords * 4 / sizeof(Sum));
  cudaMemcpy(result.data(), out, kWords * 4, cudaMemcpyDeviceToHost);
  double checksum = 0;
  for (std::size_t i = 0; i < result.size(); ++i) checksum += float(result[i]) * (i % 251 + 1.0);
  std::printf("%s: %.0f\n", name, checksum);
  cudaFree(numbers);
  cudaFree(out);
}

int main() {
  run<half, float>("f16", f16);
  run<half, half>("f16 into f16", f16_into_f16);
  run<__nv_bfloat16, float>("bf16", bf16);
  run<float, float>("tf32", tf32);
  run<__nv_fp8_e4m3, float>("e4m3", e4m3);
  run<__nv_fp8_e5m2, half>("e5m2 into f16", e5m2_into_f16);
  run<unsigned char, int>("s8", s8);
  run<unsigned char, int>("u8 by s8", u8_by_s8);
  run<unsigned char, int>("b1", b1);
}
