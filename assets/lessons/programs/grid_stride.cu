// More elements than threads: with no loop, with a grid-stride loop, and with a chunk for each thread.
#include "arrays.h"

__global__ void once(
    int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n)
    out[i] = 2 * in[i];
}

__global__ void stride(
    int* in, int* out, int n) {
  int t = blockIdx.x * blockDim.x
        + threadIdx.x;
  int all = gridDim.x * blockDim.x;
  for (int i = t; i < n; i += all)
    out[i] = 2 * in[i];
}

__global__ void chunks(
    int* in, int* out, int n) {
  int t = blockIdx.x * blockDim.x
        + threadIdx.x;
  int each = n / (gridDim.x*blockDim.x);
  for (int k = 0; k < each; ++k) {
    int i = t * each + k;
    out[i] = 2 * in[i];
  }
}

void run(void (*kernel)(int*, int*, int), int blocks, int threads, int n) {
  int* in = filled<int>(n, [](int i) { return i; });
  int* out = unfilled<int>(n);
  kernel<<<blocks, threads>>>(in, out, n);
  print_sum("out", out, n);
}

int main() {
  run(once, 2, 3, 16);
  run(stride, 2, 3, 16);
  run(stride, 1, 4, 16);
  run(stride, 4, 64, 2048);
  run(chunks, 4, 64, 2048);
  return cudaDeviceSynchronize() != cudaSuccess;
}
