// The same data with more and more arithmetic. Then the same look-ups with few warps, and with many.
#include "arrays.h"

__global__ void polish(
    float* v, int rounds) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float x = v[i];
  for (int k = 0; k < rounds; ++k)
    x = 0.5f * x + 1;
  v[i] = x;
}

__global__ void follow(
    const int* next, int* out, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  int step = gridDim.x * blockDim.x;
  for (; i < n; i += step)
    out[i] = next[next[i]];
}

int main() {
  const int n = 1 << 23;
  float* v = filled<float>(n, [](int) { return 0.0f; });
  polish<<<n / 256, 256>>>(v, 2);
  polish<<<n / 512, 256>>>(v, 256);
  const int m = 1 << 21;
  int* next = filled<int>(m, [](int i) { return (i + 4096) % m; });
  int* out = unfilled<int>(m);
  follow<<<128, 128>>>(next, out, m);
  follow<<<256, 1024>>>(next, out, m);
  return cudaDeviceSynchronize() != cudaSuccess;
}
