// A matrix product as on a blackboard: straight from global memory, then through tiles.
#include "arrays.h"

const int N = 8, T = 4;

__global__ void plain(
    int* a, int* b, int* c) {
  int row = blockIdx.y*T + threadIdx.y;
  int col = blockIdx.x*T + threadIdx.x;
  int sum = 0;
  for (int k = 0; k < N; ++k)
    sum += a[row*N + k] * b[k*N + col];
  c[row*N + col] = sum;
}

__global__ void tiled(
    int* a, int* b, int* c) {
  __shared__ int as[T][T], bs[T][T];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * T + y;
  int col = blockIdx.x * T + x;
  int sum = 0;
  for (int t = 0; t < N; t += T) {
    as[y][x] = a[row*N + t + x];
    bs[y][x] = b[(t + y)*N + col];
    __syncthreads();
    for (int k = 0; k < T; ++k)
      sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row*N + col] = sum;
}

int main() {
  int* a = filled<int>(N * N, [](int i) { return (i / N + 2 * i) % 5; });
  int* b = filled<int>(N * N, [](int i) { return (i / N * 2 + i) % 3 + 1; });
  dim3 grid(N / T, N / T), block(T, T);
  for (auto kernel : {plain, tiled}) {
    int* c = unfilled<int>(N * N);
    kernel<<<grid, block>>>(a, b, c);
    print_sum("c", c, N * N);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
