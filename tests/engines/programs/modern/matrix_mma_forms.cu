// mma in each of its types and shapes, on registers that are filled with small numbers.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>
#include <type_traits>
#include <vector>

/// A lane has up to eight registers of each operand, and gives the asm statement all of them.
#define PRODUCT(NAME, WORD, KIND, TEXT) \
  __global__ void NAME(const WORD* a, const WORD* b, WORD* c) { \
    WORD x[8], y[4], z[4]; \
    for (int i = 0; i < 8; ++i) x[i] = ((const volatile WORD*)a)[i * 32 + threadIdx.x]; \
    for (int i = 0; i < 4; ++i) y[i] = ((const volatile WORD*)b)[i * 32 + threadIdx.x]; \
    for (int i = 0; i < 4; ++i) z[i] = c[i * 32 + threadIdx.x]; \
    asm("mma.sync.aligned." TEXT ";" \
        : "+" KIND(z[0]), "+" KIND(z[1]), "+" KIND(z[2]), "+" KIND(z[3]) \
        : KIND(y[0]), KIND(y[1]), KIND(y[2]), KIND(y[3]), KIND(x[0]), KIND(x[1]), KIND(x[2]), KIND(x[3]), KIND(x[4]), \
          KIND(x[5]), KIND(x[6]), KIND(x[7])); \
    for (int i = 0; i < 4; ++i) c[(4 + i) * 32 + threadIdx.x] = z[i]; \
  }

#define A1 " {%8},"
#define A2 " {%8, %9},"
#define A4 " {%8, %9, %10, %11},"
#define A8 " {%8, %9, %10, %11, %12, %13, %14, %15},"
#define B1 " {%4},"
#define B2 " {%4, %5},"
#define B4 " {%4, %5, %6, %7},"
#define SUM2(FACTORS) " {%0, %1}," FACTORS " {%0, %1}"
#define SUM4(FACTORS) " {%0, %1, %2, %3}," FACTORS " {%0, %1, %2, %3}"

PRODUCT(f16_k8, unsigned, "r", "m16n8k8.row.col.f32.f16.f16.f32" SUM4(A2 B1))
PRODUCT(f16_k16, unsigned, "r", "m16n8k16.row.col.f32.f16.f16.f32" SUM4(A4 B2))
PRODUCT(f16_into_f16_k8, unsigned, "r", "m16n8k8.row.col.f16.f16.f16.f16" SUM2(A2 B1))
PRODUCT(f16_into_f16_k16, unsigned, "r", "m16n8k16.row.col.f16.f16.f16.f16" SUM2(A4 B2))
PRODUCT(bf16_k8, unsigned, "r", "m16n8k8.row.col.f32.bf16.bf16.f32" SUM4(A2 B1))
PRODUCT(bf16_k16, unsigned, "r", "m16n8k16.row.col.f32.bf16.bf16.f32" SUM4(A4 B2))
PRODUCT(tf32_k4, unsigned, "r", "m16n8k4.row.col.f32.tf32.tf32.f32" SUM4(A2 B1))
PRODUCT(tf32_k8, unsigned, "r", "m16n8k8.row.col.f32.tf32.tf32.f32" SUM4(A4 B2))
PRODUCT(e4m3_k32, unsigned, "r", "m16n8k32.row.col.f32.e4m3.e4m3.f32" SUM4(A4 B2))
PRODUCT(e5m2_by_e4m3_k32, unsigned, "r", "m16n8k32.row.col.f32.e5m2.e4m3.f32" SUM4(A4 B2))
PRODUCT(e5m2_into_f16_k16, unsigned, "r", "m16n8k16.row.col.f16.e5m2.e5m2.f16" SUM2(A2 B1))
PRODUCT(s8_m8, unsigned, "r", "m8n8k16.row.col.s32.s8.s8.s32" SUM2(A1 B1))
PRODUCT(u8_by_s8_k16, unsigned, "r", "m16n8k16.row.col.s32.u8.s8.s32" SUM4(A2 B1))
PRODUCT(s8_k32, unsigned, "r", "m16n8k32.row.col.s32.s8.s8.s32" SUM4(A4 B2))
PRODUCT(u8_wrapping, unsigned, "r", "m16n8k32.row.col.s32.u8.u8.s32" SUM4(A4 B2))
PRODUCT(u8_saturating, unsigned, "r", "m16n8k32.row.col.satfinite.s32.u8.u8.s32" SUM4(A4 B2))
PRODUCT(s4_m8, unsigned, "r", "m8n8k32.row.col.s32.s4.s4.s32" SUM2(A1 B1))
PRODUCT(u4_by_s4_k64, unsigned, "r", "m16n8k64.row.col.s32.u4.s4.s32" SUM4(A4 B2))
PRODUCT(b1_xor_m8, unsigned, "r", "m8n8k128.row.col.s32.b1.b1.s32.xor.popc" SUM2(A1 B1))
PRODUCT(b1_and_k256, unsigned, "r", "m16n8k256.row.col.s32.b1.b1.s32.and.popc" SUM4(A4 B2))
PRODUCT(f64_m8, double, "d", "m8n8k4.row.col.f64.f64.f64.f64" SUM2(A1 B1))
PRODUCT(f64_k4, double, "d", "m16n8k4.row.col.f64.f64.f64.f64" SUM4(A2 B1))
PRODUCT(f64_k8, double, "d", "m16n8k8.row.col.f64.f64.f64.f64" SUM4(A4 B2))
PRODUCT(f64_k16, double, "d", "m16n8k16.row.col.f64.f64.f64.f64" SUM4(A8 B4))

/// Eight registers of a warp. Whole numbers get any bits, and the sums among them lie just below the largest.
template <class Element, class Word>
Word* registers(unsigned seed, bool is_sum = false) {
  std::vector<Element> host(8 * 32 * sizeof(Word) / sizeof(Element));
  for (Element& value : host) {
    seed = seed * 1664525 + 1013904223;
    if constexpr (std::is_integral_v<Element>) {
      value = is_sum ? 0x7FFFFFFF - (seed >> 12) : seed ^ seed >> 15;
    } else {
      value = Element(float(seed >> 29) / 2 - 2);
    }
  }
  Word* device;
  cudaMalloc(&device, host.size() * sizeof(Element));
  cudaMemcpy(device, host.data(), host.size() * sizeof(Element), cudaMemcpyHostToDevice);
  return device;
}

template <class A, class B, class Sum, class Word>
void run(const char* name, void (*kernel)(const Word*, const Word*, Word*)) {
  Word* a = registers<A, Word>(1);
  Word* b = registers<B, Word>(2);
  Word* c = registers<Sum, Word>(3, true);
  kernel<<<1, 32>>>(a, b, c);
  std::vector<Sum> result(4 * 32 * sizeof(Word) / sizeof(Sum));
  cudaMemcpy(result.data(), c + 4 * 32, result.size() * sizeof(Sum), cudaMemcpyDeviceToHost);
  double checksum = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    if constexpr (std::is_same_v<Sum, half>) {
      checksum += float(result[i]) * (i + 1.0);
    } else {
      checksum += result[i] * (i + 1.0);
    }
  }
  std::printf("%s: %.2f\n", name, checksum);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}

#define RUN(NAME, A, B, SUM) run<A, B, SUM>(#NAME, NAME)

int main() {
  RUN(f16_k8, half, half, float);
  RUN(f16_k16, half, half, float);
  RUN(f16_into_f16_k8, half, half, half);
  RUN(f16_into_f16_k16, half, half, half);
  RUN(bf16_k8, __nv_bfloat16, __nv_bfloat16, float);
  RUN(bf16_k16, __nv_bfloat16, __nv_bfloat16, float);
  RUN(tf32_k4, float, float, float);
  RUN(tf32_k8, float, float, float);
  RUN(e4m3_k32, __nv_fp8_e4m3, __nv_fp8_e4m3, float);
  RUN(e5m2_by_e4m3_k32, __nv_fp8_e5m2, __nv_fp8_e4m3, float);
  RUN(e5m2_into_f16_k16, __nv_fp8_e5m2, __nv_fp8_e5m2, half);
  RUN(s8_m8, int, int, int);
  RUN(u8_by_s8_k16, int, int, int);
  RUN(s8_k32, int, int, int);
  RUN(u8_wrapping, int, int, int);
  RUN(u8_saturating, int, int, int);
  RUN(s4_m8, int, int, int);
  RUN(u4_by_s4_k64, int, int, int);
  RUN(b1_xor_m8, int, int, int);
  RUN(b1_and_k256, int, int, int);
  RUN(f64_m8, double, double, double);
  RUN(f64_k4, double, double, double);
  RUN(f64_k8, double, double, double);
  RUN(f64_k16, double, double, double);
}
