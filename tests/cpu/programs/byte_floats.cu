// Converts every half, and the floats beside it, to 8 bits and back: on the device, and with the toolkit's host code.
#include <cuda_fp8.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>

struct Converted {
  unsigned short from_floats, from_halves;
  __half2_raw back;
};

__host__ __device__ Converted convert(unsigned bits, __nv_fp8_interpretation_t format) {
  __half2_raw halves;
  halves.x = bits;
  halves.y = bits ^ 0x8001;
  const float exact = __half2float(__ushort_as_half(bits));
  return {__nv_cvt_float2_to_fp8x2({exact * (1 + 0x1p-23f), exact * (1 - 0x1p-23f)}, __NV_SATFINITE, format),
          __nv_cvt_halfraw2_to_fp8x2(halves, __NV_SATFINITE, format), __nv_cvt_fp8x2_to_halfraw2(bits, format)};
}

__global__ void convert_all(Converted* out, __nv_fp8_interpretation_t format) {
  const unsigned bits = blockIdx.x * blockDim.x + threadIdx.x;
  out[bits] = convert(bits, format);
}

int main() {
  Converted* out;
  cudaMallocManaged(&out, 65536 * sizeof *out);
  for (const auto format : {__NV_E4M3, __NV_E5M2}) {
    convert_all<<<256, 256>>>(out, format);
    cudaDeviceSynchronize();
    int same = 0;
    for (unsigned bits = 0; bits < 65536; ++bits) {
      const Converted expected = convert(bits, format);
      same += memcmp(&out[bits], &expected, sizeof expected) == 0;
    }
    printf("%d ", same);
  }
}
