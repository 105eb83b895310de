// Arrays with known contents, and a line of output for each result.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  printf("%s\n", cudaGetErrorName(status));
  exit(1);
}

// Small whole numbers, so that every sum of them is exact.
template <class T>
T* numbers(int count, int seed = 1) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = T((i * 37 + i / 61 + seed * 11) % 251);
  T* array;
  check(cudaMalloc(&array, count * sizeof(T)));
  check(cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

template <class T>
T* zeros(int count) {
  T* array;
  check(cudaMalloc(&array, count * sizeof(T)));
  check(cudaMemset(array, 0, count * sizeof(T)));
  return array;
}

// Prints a hash of all the bytes, and the first few words.
template <class T>
void show(const char* name, const T* array, int count) {
  check(cudaGetLastError());
  std::vector<unsigned> words(count * sizeof(T) / 4);
  check(cudaMemcpy(words.data(), array, words.size() * 4, cudaMemcpyDeviceToHost));
  unsigned hash = 0;
  for (const unsigned word : words) hash = (hash ^ word ^ hash >> 15) * 16777619 + 1;
  printf("%s: %08x,", name, hash);
  for (size_t i = 0; i < 8 && i < words.size(); ++i) printf(" %x", words[i]);
  printf("\n");
}
