// Arrays on the GPU for the kernels of both sets.
#pragma once

#include <vector>

template <class T, class Rule>
T* made(size_t count, Rule value_at) {
  std::vector<T> host(count);
  for (size_t i = 0; i < count; ++i) host[i] = value_at(i);
  T* array = nullptr;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemcpy(array, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

inline unsigned scrambled(size_t index) {
  unsigned long long bits = (index + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 31)) * 0xD6E8FEB86659FD93ULL;
  return static_cast<unsigned>(bits >> 33);
}

/// From 0.5 to 1.5.
template <class T = float>
T* reals(size_t count) {
  return made<T>(count, [](size_t i) { return static_cast<T>(0.5 + scrambled(i) % 1024 / 1024.0); });
}

template <class T = int>
T* picks(size_t count, unsigned below) {
  return made<T>(count, [=](size_t i) { return static_cast<T>(scrambled(i) % below); });
}

template <class T = float>
T* zeros(size_t count) {
  return made<T>(count, [](size_t) { return T{}; });
}

inline __device__ int along_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
inline __device__ int along_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
