// The host's side of the lessons: making an array on the GPU, and reading one back.
#pragma once

#include <cstdio>
#include <vector>

template <typename T>
T* unfilled(int n) {
  T* array = nullptr;
  cudaMalloc(&array, n * sizeof(T));
  return array;
}

template <typename T, typename Rule>
T* filled(int n, Rule value_at) {
  std::vector<T> host(n);
  for (int i = 0; i < n; ++i) host[i] = value_at(i);
  T* array = unfilled<T>(n);
  cudaMemcpy(array, host.data(), n * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <typename T>
void print_sum(const char* name, const T* array, int n) {
  std::vector<T> host(n);
  cudaMemcpy(host.data(), array, n * sizeof(T), cudaMemcpyDeviceToHost);
  double sum = 0;
  for (T value : host) sum += value;
  printf("sum of %s: %.0f\n", name, sum);
}
