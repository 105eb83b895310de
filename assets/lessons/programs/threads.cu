// One thread for each element, first as on a blackboard; then one variable of each kind.
#include "arrays.h"

__global__ void add(
    int* a, int* b, int* c, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}

__constant__ int scale[2] = {2, 3};

__global__ void kinds(int* data) {
  __shared__ int row[96];
  int t = threadIdx.x;
  int i = blockIdx.x * 96 + t;
  row[t] = data[i] * scale[t % 2];
  __syncthreads();
  data[i] = row[95 - t];
}

void add_arrays(int n, int threads) {
  int* a = filled<int>(n, [](int i) { return i; });
  int* b = filled<int>(n, [](int i) { return 10 * i; });
  int* c = unfilled<int>(n);
  int blocks = (n + threads - 1) / threads;
  add<<<blocks, threads>>>(a, b, c, n);
  print_sum("c", c, n);
}

int main() {
  add_arrays(10, 4);
  add_arrays(1000, 96);
  kinds<<<11, 96>>>(filled<int>(11 * 96, [](int i) { return i; }));
  return cudaDeviceSynchronize() != cudaSuccess;
}
