// Runs a kernel, and prints a hash of what it wrote and the first few words.
#pragma once
#include <cstdio>
#include <vector>

using U = unsigned;
using W = unsigned long long;

constexpr int kWords = 1 << 16;
__device__ W results[kWords];

inline void show(const char* name) {
  std::vector<W> words(kWords);
  const cudaError_t status = cudaMemcpyFromSymbol(words.data(), results, kWords * sizeof(W));
  W hash = 0;
  for (W word : words) hash = (hash ^ word ^ word >> 32) * 1099511628211;
  printf("%s: %s %016llx (%llx %llx %llx)\n", name, cudaGetErrorName(status), hash, words[0], words[1], words[31]);
  words.assign(kWords, 0);
  cudaMemcpyToSymbol(results, words.data(), kWords * sizeof(W));
}

#define RUN(kernel, blocks, threads, ...) (kernel<<<blocks, threads>>>(__VA_ARGS__), show(#kernel))

__host__ __device__ inline U scramble(U x) {
  x = (x + 1) * 2654435761u;
  return (x ^ x >> 15) * 2246822519u;
}
