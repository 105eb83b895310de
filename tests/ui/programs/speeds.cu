// Kernels whose traffic, arithmetic and limit can be told from their source.
#include <vector>

constexpr int kThreads = 1 << 18;

__device__ int thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void strided(const float* in, float* out) { out[thread_in_grid()] = in[16 * thread_in_grid()]; }

__global__ void stencil(const float* in, float* out) {
  const int x = thread_in_grid(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) sum += in[(y + dy) * 514 + x + dx];
  }
  out[y * 512 + x] = sum;
}

__global__ void look_up(const float* table, const int* keys, float* out) {
  out[thread_in_grid()] = table[keys[thread_in_grid()] % 1024];
}

__global__ void horner(float* values, int rounds) {
  const float x = values[thread_in_grid()];
  float sum = x;
  for (int k = 0; k < rounds; ++k) sum = sum * x + 0.25f;
  values[thread_in_grid()] = sum;
}

__global__ void some_lanes(float* values, int rounds) {
  float x = values[thread_in_grid()];
  for (int k = 0; threadIdx.x % 4 == 0 && k < rounds; ++k) x = x * x + 0.25f;
  values[thread_in_grid()] = x;
}

__global__ void tally(const int* keys, int* bins, int count) { atomicAdd(&bins[keys[thread_in_grid()] % count], 1); }

__global__ void number(float* out) { out[blockIdx.x] = blockIdx.x; }

__global__ void literals(float* values, int rounds) {
  float x = values[thread_in_grid()];
  for (int k = 0; k < rounds; ++k) x = 0.3 * x + 0.1;
  values[thread_in_grid()] = x;
}

__global__ void flip(const float* in, float* out) {
  const int x = thread_in_grid(), y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * 512 + y] = in[y * 512 + x];
}

__global__ void rows(float* out, int length) {
  extern __shared__ float pool[];
  for (int k = 0; k < length; ++k) pool[threadIdx.x * length + k] = k;
  __syncthreads();
  out[threadIdx.x] = pool[(threadIdx.x ^ 1) * length];
}

template <class T = float>
T* cleared(int count) {
  T* array;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  return array;
}

int main() {
  std::vector<int> scrambled(kThreads);
  unsigned long long seed = 1;
  for (int& key : scrambled) key = (seed = seed * 6364136223846793005ULL + 1442695040888963407ULL) >> 40;
  int* keys = cleared<int>(kThreads);
  cudaMemcpy(keys, scrambled.data(), kThreads * sizeof(int), cudaMemcpyHostToDevice);
  float* out = cleared(kThreads);
  strided<<<1024, 256>>>(cleared(16 * kThreads), out);
  stencil<<<dim3(32, 32), dim3(16, 16)>>>(cleared(514 * 514), out);
  look_up<<<1024, 256>>>(cleared(1024), keys, out);
  horner<<<1024, 256>>>(out, 1001);
  horner<<<1, 32>>>(out, 10000);
  horner<<<1, 32>>>(out, 1);
  horner<<<133, 1024>>>(out, 1000);
  some_lanes<<<1024, 256>>>(out, 10);
  tally<<<1024, 256>>>(keys, cleared<int>(64), 64);
  tally<<<1024, 256>>>(keys, cleared<int>(kThreads), kThreads);
  number<<<32768, 1>>>(out);
  number<<<12, 1>>>(out);
  literals<<<1024, 256>>>(out, 100);
  flip<<<dim3(32, 32), dim3(16, 16)>>>(cleared(kThreads), out);
  rows<<<1, 32, 32 * 64 * sizeof(float)>>>(out, 64);
  horner<<<1, 10>>>(cleared(10), 1);
}
