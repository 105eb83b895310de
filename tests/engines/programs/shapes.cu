// Launches whose other shapes hang, overrun, round differently or leave a stale answer.
#include <cstdio>
#include <cstdlib>
#include <vector>

__device__ unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// Steps over its end unless the block divides 64. The deadline only protects the GPU from a failing test.
__global__ void tally(volatile int* counts) {
  const unsigned long long deadline = now_ns() + 10000000000;
  for (unsigned i = 0; i != 64 && now_ns() < deadline; i += blockDim.x) counts[(i + threadIdx.x) % 64] += 1;
}

// Right for powers of two only.
__global__ void sum(const float* in, float* total, int n) {
  extern __shared__ float part[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  part[threadIdx.x] = i < n ? in[i] : 0;
  for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
    __syncthreads();
    if (threadIdx.x < d) part[threadIdx.x] += part[threadIdx.x + d];
  }
  if (threadIdx.x == 0) atomicAdd(total, part[0]);
}

// Stores the zeros that are there already.
__global__ void clear(char* text) {
  text[blockIdx.x * blockDim.x + threadIdx.x] = 0;
  if (blockIdx.x + threadIdx.x == 0) printf("cleared by %d\n", blockDim.x);
}

// No order of additions explains even the last bit.
__global__ void nudge(float* out) { out[threadIdx.x % 32] = __int_as_float(0x3f800000 + blockDim.x / 32); }

__global__ void linger(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

template <class T> T* upload(const std::vector<T>& host) {
  T* device;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

template <class T> T download(const T* device) {
  T value = 0;
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main(int argc, char** argv) {
  const int n = 20000;
  std::vector<float> terms(n);
  for (int i = 0; i < n; ++i) terms[i] = 1.0f / (1 + i % 97);
  int* counts = upload(std::vector<int>(64));
  float* in = upload(terms);
  float* total = upload(std::vector<float>(32));
  char* text = upload(std::vector<char>(100));

  tally<<<1, 64>>>(counts);
  printf("counted %d\n", download(counts + 5));
  sum<<<(n + 255) / 256, 256, 256 * sizeof(float)>>>(in, total, n);
  printf("total %.0f\n", download(total));
  clear<<<5, 10>>>(text + 3);
  cudaDeviceSynchronize();
  nudge<<<1, 32>>>(total);
  linger<<<1, 32>>>(argc > 1 ? atoll(argv[1]) : 0);
  sum<<<1, 256, 100000>>>(in, total, n);
  printf("unasked %s\n", cudaGetErrorName(cudaGetLastError()));
  cudaFuncSetAttribute(sum, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  sum<<<1, 256, 100000>>>(in, total, n);
  printf("opted in %s\n", cudaGetErrorName(cudaGetLastError()));
  printf("total %.0f\n", download(total));
}
