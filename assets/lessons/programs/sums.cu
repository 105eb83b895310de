// Three ways for a block to add its numbers, as on a blackboard.
#include "arrays.h"

const int N = 16;

__global__ void pairs(
    int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int d = 1; d < N; d *= 2) {
    if (t % (2 * d) == 0)
      s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) out[0] = s[0];
}

__global__ void halves(
    int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int d = N / 2; d > 0; d /= 2) {
    if (t < d)
      s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) out[0] = s[0];
}

__global__ void shuffles(
    int* in, int* out) {
  int t = threadIdx.x;
  int v = in[t];
  for (int d = N / 2; d > 0; d /= 2)
    v += __shfl_down_sync(0xffff, v,
                          d, N);
  if (t == 0) out[0] = v;
}

int main() {
  int* in = filled<int>(N, [](int i) { return (5 * i + 2) % 9 + 1; });
  for (auto kernel : {pairs, halves, shuffles}) {
    int* out = unfilled<int>(1);
    kernel<<<1, N>>>(in, out);
    print_sum("out", out, 1);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
