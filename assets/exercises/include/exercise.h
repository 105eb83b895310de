// What an exercise's harness needs: its size, inputs that are the same in every run, and a way to hand in the output.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

// The program's argument with this number, from 1.
inline int size_argument(int argc, char** argv, int number) {
  if (number < argc) return atoi(argv[number]);
  fprintf(stderr, "This exercise takes its size as argument %d.\n", number);
  exit(2);
}

// An array on the GPU that nothing has written yet.
template <class T> T* new_output(int count) {
  T* array;
  cudaMalloc(&array, count * sizeof(T));
  return array;
}

// An array on the GPU of whole numbers from 0 to below - 1. They are small, so floats add up exactly in any order.
template <class T> T* new_input(int count, unsigned below = 10) {
  static unsigned state = 2027;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 1664525u + 1013904223u;
    value = T((state >> 16) % below);
  }
  T* array = new_output<T>(count);
  cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <class T> T* new_zeros(int count) { return new_input<T>(count, 1); }

// What is copied back is what gets marked.
template <class T> void hand_in(const T* array, int count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost);
}
