// Faulty host code: calls that fail, launches that cannot start, sizes in elements and device pointers used on the host.
#include <climits>
#include <cstdlib>

#include "bugs.h"

constexpr int kCount = 1000;
constexpr size_t kBytes = kCount * sizeof(float);
float on_host[2 * kCount];
__constant__ float weights[4];

__global__ void twice(const float* in, float* out, int n) {
  const int i = thread_in_grid();
  if (i < n) out[i] = 2 * in[i];
}

template <bool kTwin>
void wrong_direction() {
  float* values = filled(kCount);
  cudaMemcpy(on_host, values, kBytes, kTwin ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice);  // bug
}

template <bool kTwin>
void swapped_ends() {
  float* values = fresh(kCount);
  if (kTwin) cudaMemcpy(values, on_host, kBytes, cudaMemcpyHostToDevice);
  if (!kTwin) cudaMemcpy(on_host, values, kBytes, cudaMemcpyHostToDevice);  // bug
}

template <bool kTwin>
void copy_too_large() {
  float* values;
  cudaMalloc(&values, kTwin ? kBytes : kCount);
  cudaMemcpy(values, on_host, kBytes, cudaMemcpyHostToDevice);  // bug
}

template <bool kTwin>
void fill_too_large() {
  float* values = fresh(kCount);
  cudaMemset(values + 1, 0, kTwin ? kBytes - 4 : kBytes);  // bug
}

template <bool kTwin>
void address_of_pointer() {
  float* values = fresh(kCount);
  if (kTwin) cudaMemcpy(values, on_host, 4, cudaMemcpyHostToDevice);
  if (!kTwin) cudaMemcpy(&values, on_host, 4, cudaMemcpyHostToDevice);  // bug
}

template <bool kTwin>
void never_allocated() {
  float* values = kTwin ? fresh(kCount) : nullptr;
  cudaMemcpy(values, on_host, kBytes, cudaMemcpyHostToDevice);  // bug
}

template <bool kTwin>
void copy_after_free() {
  float* values = filled(kCount);
  if (!kTwin) cudaFree(values);
  cudaMemcpy(on_host, values, kBytes, cudaMemcpyDeviceToHost);  // bug
}

template <bool kTwin>
void second_free() {
  float* values = fresh(kCount);
  cudaFree(values);
  if (kTwin) values = nullptr;
  cudaFree(values);  // bug
}

template <bool kTwin>
void free_of_host_memory() {
  float* values = static_cast<float*>(malloc(kBytes));
  cudaFree(nullptr);
  if (kTwin) free(values);
  if (!kTwin) cudaFree(values);  // bug
}

template <bool kTwin>
void free_in_the_middle() {
  float* values = fresh(kCount);
  cudaFree(values + (kTwin ? 0 : 64));  // bug
}

template <bool kTwin>
void symbol_too_small() {
  cudaMemcpyToSymbol(weights, on_host, kTwin ? sizeof weights : 2 * sizeof weights);  // bug
}

template <bool kTwin>
void no_such_device() {
  cudaSetDevice(kTwin ? 0 : 99);  // bug
}

template <bool kTwin>
void out_of_memory() {
  float* values;
  cudaMalloc(&values, kTwin ? kBytes : size_t{1} << 42);  // bug
}

template <bool kTwin>
void size_overflows() {
  volatile int rows = kTwin ? 100 : 30000;
  const int bytes = static_cast<int>(4U * rows * rows);
  float* values;
  cudaMalloc(&values, bytes);  // bug
}

template <bool kTwin>
void event_never_recorded() {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  if (kTwin) cudaEventRecord(start);
  cudaEventRecord(stop);
  // Polling is no failure.
  while (cudaEventQuery(stop) == cudaErrorNotReady) continue;
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);  // bug
}

template <bool kTwin>
void host_reads_device() {
  float* values = filled(kCount);
  cudaMemcpy(on_host, values, kBytes, cudaMemcpyDeviceToHost);
  printf("%g\n", (kTwin ? on_host : values)[7]);  // bug
}

template <bool kTwin>
void host_writes_device() {
  float* values = fresh(kCount);
  volatile float* target = kTwin ? on_host : values;
  for (int i = 0; i < kCount; ++i) target[i] = i;  // bug
}

template <bool kTwin>
void host_follows_null() {
  float* volatile values = kTwin ? on_host : nullptr;
  cudaFree(nullptr);
  values[3] = 1;  // bug
}

template <bool kTwin>
void input_in_elements() {
  float *in = fresh(kCount), *out = fresh(kCount);
  if (kTwin) cudaMemcpy(in, on_host, kCount * sizeof(float), cudaMemcpyHostToDevice);
  if (!kTwin) cudaMemcpy(in, on_host, kCount, cudaMemcpyHostToDevice);  // bug
  twice<<<4, 256>>>(in, out, kCount);
}

template <bool kTwin>
void output_in_elements() {
  float *in = filled(kCount), *out = fresh(kCount);
  twice<<<4, 256>>>(in, out, kCount);
  if (kTwin) cudaMemcpy(on_host, out, kCount * sizeof(float), cudaMemcpyDeviceToHost);
  if (!kTwin) cudaMemcpy(on_host, out, kCount, cudaMemcpyDeviceToHost);  // bug
}

template <bool kTwin>
void wrong_array_fetched() {
  float *in = filled(kCount), *out = fresh(kCount), *spare = fresh(kCount);
  twice<<<4, 256>>>(in, out, kCount);
  cudaMemcpy(on_host, kTwin ? out : spare, kBytes, cudaMemcpyDeviceToHost);  // bug
}

__global__ void paint(float* image, size_t pitch) {
  reinterpret_cast<float*>(reinterpret_cast<char*>(image) + blockIdx.x * pitch)[threadIdx.x] = 1;
}

template <bool kTwin>
void pitch_ignored() {
  constexpr size_t kRowBytes = 50 * sizeof(float);
  float* image;
  size_t pitch;
  cudaMallocPitch(&image, &pitch, kRowBytes, 20);
  paint<<<20, 50>>>(image, kTwin ? pitch : kRowBytes);
  cudaMemcpy2D(on_host, kRowBytes, image, pitch, kRowBytes, 20, cudaMemcpyDeviceToHost);  // bug
  // The padding is copied too, and never used.
  if (kTwin) cudaMemcpy(std::vector<char>(20 * pitch).data(), image, 20 * pitch, cudaMemcpyDeviceToHost);
}

__global__ void nothing(int) {}

template <bool kTwin>
void no_blocks() {
  nothing<<<(100 + (kTwin ? 255 : 0)) / 256, 256>>>(100);  // bug
}

template <bool kTwin>
void nothing_to_round_up() {
  const int n = kTwin ? 100 : 0;
  nothing<<<(n + 255) / 256, 256>>>(n);  // bug
}

template <bool kTwin>
void too_many_threads() {
  nothing<<<1, dim3(kTwin ? 32 : 64, 32)>>>(1);  // bug
}

__global__ void hoard(float* values, int rounds) {
  float held[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) held[i] = values[i * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 100; ++i) held[i] += held[(i + 7) % 100];
  }
#pragma unroll
  for (int i = 0; i < 100; ++i) values[i * 1024 + threadIdx.x] = held[i];
}

template <bool kTwin>
void too_many_registers() {
  hoard<<<1, kTwin ? 256 : 1024>>>(zeros(100 * 1024), 1);  // bug
}

__global__ void __launch_bounds__(128) bounded() {}

template <bool kTwin>
void past_launch_bounds() {
  bounded<<<1, kTwin ? 128 : 256>>>();  // bug
}

__global__ void mirror(float* out) {
  __shared__ float fixed[256];
  fixed[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = fixed[255 - threadIdx.x];
}

template <bool kTwin>
void too_much_shared() {
  if (kTwin) cudaFuncSetAttribute(mirror, cudaFuncAttributeMaxDynamicSharedMemorySize, 49152);
  mirror<<<1, 256, 49152>>>(fresh(256));  // bug
}

int main(int argc, char** argv) {
  return run_bug({HOST_BUG(wrong_direction), HOST_BUG(swapped_ends), HOST_BUG(copy_too_large), HOST_BUG(fill_too_large), HOST_BUG(address_of_pointer), HOST_BUG(never_allocated), HOST_BUG(copy_after_free), HOST_BUG(second_free), HOST_BUG(free_of_host_memory), HOST_BUG(free_in_the_middle), HOST_BUG(symbol_too_small), HOST_BUG(no_such_device), HOST_BUG(out_of_memory), HOST_BUG(size_overflows), HOST_BUG(event_never_recorded), HOST_BUG(host_reads_device), HOST_BUG(host_writes_device), HOST_BUG(host_follows_null), HOST_BUG(input_in_elements), HOST_BUG(output_in_elements), HOST_BUG(wrong_array_fetched), HOST_BUG(pitch_ignored), HOST_BUG(no_blocks), HOST_BUG(nothing_to_round_up), HOST_BUG(too_many_threads), HOST_BUG(too_many_registers), HOST_BUG(past_launch_bounds), HOST_BUG(too_much_shared)}, argc, argv);
}
