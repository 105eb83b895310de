// Kernels whose machine code has other accesses than their PTX.
#include <cuda_fp16.h>

__global__ void three_of_four(const float* in, float* out) {
  __shared__ float s[128];
  s[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  int base = 4 * threadIdx.x;
  out[threadIdx.x] = s[base + 2] * s[base] + s[base + 1];
}

__global__ void two_stores(const float* in, float* out) {
  __shared__ float s[128];
  float a = in[threadIdx.x], b = in[threadIdx.x + 64];
  s[2 * threadIdx.x] = a;
  s[2 * threadIdx.x + 1] = b;
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x];
}

__global__ void __launch_bounds__(1024, 2) spills(float* values, int rounds) {
  float held[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) held[i] = values[i * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 48; ++i) held[i] += held[(i + 7) % 48];
  }
#pragma unroll
  for (int i = 0; i < 48; ++i) values[i * 1024 + threadIdx.x] = held[i];
}

struct Table {
  float values[64];
};

__global__ void by_value(float* out, Table table) { out[threadIdx.x] = table.values[threadIdx.x]; }

__global__ void float_bins(const int* in, float* out) {
  __shared__ float bins[32];
  atomicAdd(&bins[in[threadIdx.x]], 1.0f);
  out[threadIdx.x] = bins[threadIdx.x];
}

// More than half of a block's shared memory, in a function that is called through a pointer.
__device__ __noinline__ float staged(const float* in) {
  __shared__ float stage[7000];
  stage[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  return stage[6999 - threadIdx.x];
}

__device__ float (*method)(const float*) = staged;

__global__ void through_pointer(float* values) { values[threadIdx.x] = method(values); }

__global__ void half_sum(__half* sum) { atomicAdd(sum, __half(1)); }

__global__ void pair_sum(__half2* sum) { atomicAdd(sum, __half2(1, 1)); }

int main() {}
