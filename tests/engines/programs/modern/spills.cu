// Kernels that have more live values than registers, so that the machine code saves some to local memory.
#include <cstdio>
#include <vector>

constexpr int kValues = 48;
constexpr int kThreads = 256;

__device__ __forceinline__ void stir(unsigned (&values)[kValues]) {
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i] = values[i] * values[(i + 7) % kValues] + 1;
}

__device__ __forceinline__ unsigned stirred(const unsigned* in, int turns) {
  unsigned values[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i] = in[i * kThreads + threadIdx.x];
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) stir(values);
  unsigned sum = 0;
#pragma unroll
  for (int i = 0; i < kValues; ++i) sum = sum * 31 + values[i];
  return sum;
}

__global__ void roomy(const unsigned* in, unsigned* out, int turns) {
  out[blockIdx.x * kThreads + threadIdx.x] = stirred(in, turns);
}

__global__ void __launch_bounds__(1024, 2) cramped(const unsigned* in, unsigned* out, int turns) {
  out[blockIdx.x * kThreads + threadIdx.x] = stirred(in, turns);
}

__global__ void __launch_bounds__(1024, 2) guarded(const unsigned* in, unsigned* out, int turns, int count) {
  const int index = blockIdx.x * kThreads + threadIdx.x;
  if (index < count) out[index] = stirred(in, turns + threadIdx.x / 32);
}

// No spill, but an array that stays in local memory, and is reached 16 bytes at a time.
__global__ void wide(const unsigned* in, unsigned* out, int count) {
  uint4 own[8];
#pragma unroll 1
  for (int i = 0; i < count; ++i) own[i] = reinterpret_cast<const uint4*>(in)[i * kThreads + threadIdx.x];
  const uint4 chosen = own[blockIdx.x % count];
  out[blockIdx.x * kThreads + threadIdx.x] = chosen.x + 3 * chosen.y + 5 * chosen.z + 7 * chosen.w;
}

int main() {
  constexpr int kBlocks = 3;
  std::vector<unsigned> values(kValues * kThreads);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * 2654435761U;
  unsigned *in, *out;
  cudaMalloc(&in, values.size() * sizeof(unsigned));
  cudaMalloc(&out, kBlocks * kThreads * sizeof(unsigned));
  cudaMemcpy(in, values.data(), values.size() * sizeof(unsigned), cudaMemcpyHostToDevice);
  const auto print = [&](const char* name) {
    std::vector<unsigned> sums(kBlocks * kThreads);
    cudaMemcpy(sums.data(), out, sums.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);
    unsigned all = 0;
    for (const unsigned sum : sums) all = all * 33 + sum;
    printf("%s %08x\n", name, all);
  };
  roomy<<<kBlocks, kThreads>>>(in, out, 5);
  print("roomy");
  cramped<<<kBlocks, kThreads>>>(in, out, 5);
  print("cramped");
  guarded<<<kBlocks, kThreads>>>(in, out, 2, 2 * kThreads + 72);
  print("guarded");
  wide<<<kBlocks, kThreads>>>(in, out, 8);
  print("wide");
}
