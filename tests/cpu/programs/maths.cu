// The maths library, half floats and random numbers as nvcc compiles them. Results that may rest on an approximate
// instruction are printed with few digits.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>

#include "forms.h"

#define ONE(name) printf(#name " %.4g %.9g\n", name##f(x), name(double(x)));
#define TWO(name) printf(#name " %.4g %.9g\n", name##f(x, 1.7f), name(double(x), 1.7));
#define FAST(f) printf(#f " %.3g\n", f(x));

__global__ void functions(float x) {
  ONE(sin) ONE(cos) ONE(tan) ONE(atan) ONE(exp2) ONE(log) ONE(log10) ONE(log1p) ONE(sqrt) ONE(rsqrt) ONE(cbrt) ONE(tanh)
  ONE(erf) ONE(lgamma) ONE(round) ONE(ceil) ONE(sinpi) TWO(pow) TWO(atan2) TWO(hypot) TWO(fmod) TWO(fmax) TWO(copysign)
  if (x < 10) {
    ONE(exp) ONE(sinh) ONE(asin) FAST(__sinf) FAST(__cosf) FAST(__expf) FAST(__logf) FAST(__saturatef)
  }
}

__global__ void halves() {
  const U t = threadIdx.x;
  const __half2 h = __floats2half2_rn(t * 0.37f - 3, 1000.f / (t + 1));
  const __half2 fused = __hfma2(h, __lowhigh2highlow(h), __habs2(h));
  const __nv_bfloat16 b = __hfma(__float2bfloat16(t * 0.37f), __float2bfloat16(-2.5f), __float2bfloat16(t));
  results[t] = W(__half_as_ushort(fused.x)) << 32 | __half_as_ushort(__hmax(fused.y, h.x)) << 16 | __bfloat16_as_ushort(b);
  atomicAdd((__half*)(results + 40) + t % 3, __float2half(1));
  atomicAdd((float*)(results + 41), t);
  atomicAdd((double*)(results + 42), t);
}

__global__ void random_numbers() {
  curandState xorwow;
  curandStatePhilox4_32_10_t philox;
  curand_init(1234, threadIdx.x, 5, &xorwow);
  curand_init(99, threadIdx.x, 0, &philox);
  results[threadIdx.x] = W(curand(&xorwow)) << 32 | curand(&philox);
}

int main() {
  for (float x : {0.3f, 123456.75f}) functions<<<1, 1>>>(x);
  RUN(halves, 1, 32);
  RUN(random_numbers, 1, 32);
}
