// Running totals of a block's numbers, and of several blocks'. The second kernel is wrong on purpose.
#include "arrays.h"

const int N = 8;

__global__ void scan(
    int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  int i = blockIdx.x * N + t;
  s[t] = in[i];
  for (int d = 1; d < N; d *= 2) {
    __syncthreads();
    int left = t >= d ? s[t - d] : 0;
    __syncthreads();
    if (t >= d)
      s[t] += left;
  }
  out[i] = s[t];
}

__global__ void hasty(
    int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int d = 1; d < N; d *= 2) {
    __syncthreads();
    if (t >= d)
      s[t] += s[t - d];
  }
  out[t] = s[t];
}

__global__ void thrifty(
    int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int d = 1; d < N; d *= 2) {
    __syncthreads();
    int i = (t + 1) * 2 * d - 1;
    if (i < N) s[i] += s[i - d];
  }
  for (int d = N / 4; d > 0; d /= 2) {
    __syncthreads();
    int i = (t + 1) * 2 * d - 1;
    if (i + d < N) s[i + d] += s[i];
  }
  __syncthreads();
  out[t] = s[t];
}

__global__ void carry(
    int* parts, int* out) {
  int i = blockIdx.x * N + threadIdx.x;
  int before = 0;
  for (int b = 0; b < blockIdx.x; ++b)
    before += parts[b * N + N - 1];
  out[i] = before + parts[i];
}

int digit(int i) { return (5 * i + 2) % 7 + 1; }

int main() {
  int* in = filled<int>(N, digit);
  for (auto kernel : {scan, hasty, thrifty}) {
    int* out = unfilled<int>(N);
    kernel<<<1, N>>>(in, out);
    print_sum("out", out, N);
  }
  int* parts = unfilled<int>(2 * N);
  int* out = unfilled<int>(2 * N);
  scan<<<2, N>>>(filled<int>(2 * N, digit), parts);
  carry<<<2, N>>>(parts, out);
  print_sum("out", out, 2 * N);
  return cudaDeviceSynchronize() != cudaSuccess;
}
