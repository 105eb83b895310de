// Measures the constants of Warpglass's estimates on the first GPU, and prints that GPU's profile.
// Each kernel keeps one part of the GPU busy, and nothing else.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

__global__ void nothing() {}

/// So that the GPU is not waiting for the host when the timing starts.
__global__ void pause_for(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__device__ size_t thread_number() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ size_t thread_count() { return size_t{gridDim.x} * blockDim.x; }

/// Of a power of two.
__device__ size_t scattered(size_t number, size_t count) { return (number * 0x9E3779B97F4A7C15ULL >> 24) & (count - 1); }

__global__ void copy(const float4* in, float4* out) { out[thread_number()] = in[thread_number()]; }

/// Past L1.
template <class Value, bool kIsScattered>
__global__ void read(const Value* in, size_t count, int rounds, float* out) {
  float sum = 0;
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) {
    const size_t number = thread_number() + round * thread_count();
    const Value value = __ldcg(&in[kIsScattered ? scattered(number, count) : number & (count - 1)]);
    sum += *reinterpret_cast<const float*>(&value);
  }
  if (sum == -1) *out = sum;
}

template <bool kIsScattered, bool kIsAtomic>
__global__ void write(float* out, size_t count, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const size_t number = thread_number() + round * thread_count();
    float* place = &out[kIsScattered ? scattered(number, count) : number & (count - 1)];
    kIsAtomic ? void(atomicAdd(place, 1)) : __stcg(place, 1);
  }
}

__global__ void count_up(int* counter, int step) {
  if (threadIdx.x % 32 == 0) atomicAdd(counter, step);
}

/// Each load needs the one before. It goes on where the last launch has stopped.
__global__ void chase(void** place, int steps) {
  void* at = *place;
  for (int step = 0; step < steps; ++step) at = *static_cast<void**>(at);
  *place = at;
}

template <class Real>
__global__ void multiply(Real* out, int rounds) {
  Real a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    a = a * a + a;
    b = b * b + b;
    c = c * c + c;
    d = d * d + d;
  }
  if (a + b + c + d == -1) *out = a;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  exit(1);
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

/// The median of several runs, in nanoseconds.
template <class Launch>
double time_of(Launch launch) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(7);
  for (float& milliseconds : times) {
    pause_for<<<1, 1>>>(400000);
    check(cudaEventRecord(start));
    launch();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&milliseconds, start, stop));
  }
  std::sort(times.begin(), times.end());
  return 1e6 * times[times.size() / 2];
}

/// A ring through the 128-byte lines of so many bytes, in a random order. The first word is the start.
void make_ring(char* memory, size_t bytes) {
  std::vector<size_t> order(bytes / 128);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937());
  std::vector<char*> words(bytes / 8);
  for (size_t i = 0; i < order.size(); ++i) words[16 * order[i] + 1] = memory + 128 * order[(i + 1) % order.size()] + 8;
  words[0] = memory + 8;
  check(cudaMemcpy(memory, words.data(), bytes, cudaMemcpyHostToDevice));
}

size_t power_of_two_within(size_t bytes) { return size_t{1} << (63 - __builtin_clzll(bytes)); }

int main() {
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0));
  const size_t cached = power_of_two_within(gpu.l2CacheSize / 4), large = 64 * cached;
  char* memory = nullptr;
  check(cudaMalloc(&memory, large));
  check(cudaMemset(memory, 0, large));
  auto* floats = reinterpret_cast<float*>(memory);
  auto* vectors = reinterpret_cast<float4*>(memory);
  const int blocks = gpu.multiProcessorCount * 32, kThreads = 256, kRounds = 64;
  const double accesses = 1.0 * blocks * kThreads * kRounds;

  const double launch_ns = time_of([] { nothing<<<1, 32>>>(); });
  const auto each_ns = [&](double count, auto launch) { return (time_of(launch) - launch_ns) / count; };
  const auto latency_ns = [&](size_t bytes, int steps) {
    make_ring(memory, bytes);
    // Reading something else clears L2 of the ring, if that is the larger.
    if (bytes > cached) copy<<<large / 64 / kThreads, kThreads>>>(vectors + large / 32, vectors + 3 * large / 64);
    return each_ns(steps, [&] { chase<<<1, 1>>>(reinterpret_cast<void**>(memory), steps); });
  };
  const auto add = [](const char* name, double value, const char* end = ",") {
    printf("    \"%s\": %.4g%s\n", name, value, end);
  };

  printf("{\n  \"name\": \"%s\",\n  \"compute_capability\": \"%d.%d\",\n", gpu.name, gpu.major, gpu.minor);
  for (const auto& [name, which] : {std::pair("sm_count", cudaDevAttrMultiProcessorCount),
                                    {"threads_per_sm", cudaDevAttrMaxThreadsPerMultiProcessor},
                                    {"registers_per_sm", cudaDevAttrMaxRegistersPerMultiprocessor},
                                    {"shared_bytes_per_sm", cudaDevAttrMaxSharedMemoryPerMultiprocessor},
                                    {"l2_bytes", cudaDevAttrL2CacheSize},
                                    {"clock_khz", cudaDevAttrClockRate},
                                    {"memory_clock_khz", cudaDevAttrMemoryClockRate},
                                    {"memory_bus_bits", cudaDevAttrGlobalMemoryBusWidth},
                                    {"copy_engines", cudaDevAttrAsyncEngineCount},
                                    {"single_to_double_ratio", cudaDevAttrSingleToDoublePrecisionPerfRatio}}) {
    printf("  \"%s\": %d,\n", name, attribute(which));
  }
  printf("  \"memory_bytes\": %zu,\n  \"ecc\": %s,\n  \"speeds\": {\n", gpu.totalGlobalMem,
         gpu.ECCEnabled ? "true" : "false");
  add("launch_ns", launch_ns);
  add("blocks_per_ns", 1 / each_ns(1 << 20, [] { nothing<<<1 << 20, 32>>>(); }));
  add("fp32_flops_per_ns", 8 / each_ns(16 * accesses, [&] { multiply<<<blocks, kThreads>>>(floats, 16 * kRounds); }));
  add("fp64_flops_per_ns",
      8 / each_ns(4 * accesses, [&] { multiply<<<blocks, kThreads>>>(reinterpret_cast<double*>(memory), 4 * kRounds); }));
  add("dram_bytes_per_ns",
      1 / each_ns(large, [&] { copy<<<large / 32 / kThreads, kThreads>>>(vectors, vectors + large / 32); }));
  add("dram_scattered_reads_per_ns",
      1 / each_ns(accesses / 8, [&] { read<float, true><<<blocks, kThreads>>>(floats, large / 4, kRounds / 8, floats); }));
  add("l2_read_bytes_per_ns",
      16 / each_ns(accesses, [&] { read<float4, false><<<blocks, kThreads>>>(vectors, cached / 16, kRounds, floats); }));
  add("l2_scattered_reads_per_ns",
      1 / each_ns(accesses, [&] { read<float, true><<<blocks, kThreads>>>(floats, cached / 4, kRounds, floats); }));
  add("l2_write_bytes_per_ns",
      4 / each_ns(accesses, [&] { write<false, false><<<blocks, kThreads>>>(floats, cached / 4, kRounds); }));
  add("l2_scattered_writes_per_ns",
      1 / each_ns(accesses, [&] { write<true, false><<<blocks, kThreads>>>(floats, cached / 4, kRounds); }));
  add("scattered_atomics_per_ns",
      1 / each_ns(accesses, [&] { write<true, true><<<blocks, kThreads>>>(floats, cached / 4, kRounds); }));
  add("atomic_turn_ns",
      each_ns(8.0 * blocks * kThreads / 32, [&] { count_up<<<8 * blocks, kThreads>>>(reinterpret_cast<int*>(memory), 3); }));
  add("l1_latency_ns", latency_ns(4096, 20000));
  add("l2_latency_ns", latency_ns(cached / 4, 20000));
  add("dram_latency_ns", latency_ns(large / 4, 2000), "");
  printf("  }\n}\n");
  check(cudaDeviceSynchronize());
}
