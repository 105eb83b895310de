// Kernels that mostly compute, use shared memory, or use atomics.
#include "../../data.h"

__global__ void product(const float* a, const float* b, float* c, int n) {
  const int x = along_x(), y = along_y();
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

template <class T>
__global__ void horner(T* values, int n, int rounds) {
  if (along_x() >= n) return;
  const T x = values[along_x()] / 2;
  T sum = 0;
  for (int k = 0; k < rounds; ++k) sum = sum * x + T(0.25);
  values[along_x()] = sum;
}

__global__ void waves(float* values, int rounds) {
  float x = values[along_x()];
  for (int k = 0; k < rounds; ++k) x = expf(-x) + sqrtf(x) / (1 + x);
  values[along_x()] = x;
}

__global__ void hash(unsigned* out, int rounds) {
  unsigned x = along_x();
  for (int k = 0; k < rounds; ++k) x = (x ^ (x >> 15)) * 0x2C1B3C6D + k;
  out[along_x()] = x;
}

__global__ void escape(int* out, int side) {
  const float cx = 3.0f * along_x() / side - 2, cy = 3.0f * along_y() / side - 1.5f;
  float x = 0, y = 0;
  int k = 0;
  for (; k < 200 && x * x + y * y < 4; ++k) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[along_y() * side + along_x()] = k;
}

__global__ void block_max(const float* in, float* out) {
  __shared__ float part[512];
  part[threadIdx.x] = in[along_x()];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) part[threadIdx.x] = fmaxf(part[threadIdx.x], part[threadIdx.x + half]);
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void conflicts(float* out, int stride) {
  __shared__ float pool[4096];
  for (int k = threadIdx.x; k < 4096; k += blockDim.x) pool[k] = k;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += pool[(threadIdx.x * stride + k) % 4096];
  out[along_x()] = sum;
}

__global__ void tally(const int* keys, int* bins) { atomicAdd(&bins[keys[along_x()]], 1); }

__global__ void total(const float* in, float* sum) { atomicAdd(sum, in[along_x()]); }

__global__ void tally_shared(const int* keys, int* bins, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = along_x(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[keys[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void warp_scan(const float* in, float* out) {
  float x = in[along_x()];
  for (int step = 1; step < 32; step *= 2) {
    const float other = __shfl_up_sync(~0U, x, step);
    if (threadIdx.x % 32 >= step) x += other;
  }
  out[along_x()] = x;
}

__global__ void own_counts(const int* keys, int* out, int rounds) {
  int counts[32] = {};
  for (int k = 0; k < rounds; ++k) counts[keys[k * 4096 + along_x() % 4096] % 32] += k;
  out[along_x()] = counts[keys[along_x()] % 32];
}

int main() {
  constexpr int kM = 1 << 20;
  float *a = reals(4 * kM), *b = reals(4 * kM), *c = reals(4 * kM);
  int *bytes = picks(8 * kM, 256), *out = zeros<int>(kM);
  product<<<dim3(24, 24), dim3(16, 16)>>>(a, b, c, 384);
  horner<<<1024, 256>>>(reals(kM / 4), kM / 4, 2000);
  horner<<<1024, 256>>>(reals<double>(kM / 4), kM / 4, 1000);
  horner<<<4, 64>>>(reals(256), 256, 20000);
  waves<<<1024, 256>>>(reals(kM / 4), 40);
  hash<<<2048, 256>>>(zeros<unsigned>(kM), 200);
  escape<<<dim3(64, 64), dim3(16, 16)>>>(out, 1024);
  block_max<<<4 * kM / 512, 512>>>(a, c);
  conflicts<<<2048, 256>>>(c, 8);
  tally<<<kM / 256, 256>>>(bytes, out);
  tally<<<4 * kM / 256, 256>>>(picks(4 * kM, kM), out);
  tally<<<kM / 256, 256>>>(picks(kM, 4096), out);
  total<<<256, 256>>>(a, zeros(1));
  tally_shared<<<528, 256>>>(bytes, out, 8 * kM);
  warp_scan<<<4 * kM / 256, 256>>>(a, c);
  own_counts<<<1024, 256>>>(bytes, out, 32);
  return cudaDeviceSynchronize();
}
