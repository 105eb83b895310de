// Accesses that ptxas fuses, and registers that it spills.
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

int main() {}
