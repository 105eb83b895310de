// No main function: each kernel must run with the launch form's defaults.
#include <cstdint>
#include <cstdio>

#define TILE 32

__global__ void scale(float* y, const float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i];
}

__global__ void transpose(float* out, const float* in, int n) {
  out[(blockIdx.x * TILE + threadIdx.x) * n + blockIdx.y * TILE + threadIdx.y] =
      in[(blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x];
}

namespace course {

template <class T, int THREADS>
__global__ void __launch_bounds__(THREADS) block_sums(const T* __restrict__ in, T* sums) {
  __shared__ T part[THREADS];
  part[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
  for (int d = THREADS / 2; d > 0; d /= 2) {
    __syncthreads();
    if (threadIdx.x < d) part[threadIdx.x] += part[threadIdx.x + d];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}

}  // namespace course

extern "C" __global__ void row_sums(const float4* matrix, float* out, uint32_t rows, uint32_t columns) {
  extern __shared__ float mine[];
  const uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
  mine[threadIdx.x] = 0;
  for (uint32_t c = 0; c < columns; ++c) mine[threadIdx.x] += matrix[row * columns + c].w;
  out[row] = mine[threadIdx.x];
}

#ifdef WITH_HOST_CODE
void solve(float* y, const float* x, int n) { scale<<<(n + 255) / 256, 256>>>(y, x, 2, n); }
#endif
