// Each output is the sum of an input and its neighbours. The input has a border of one
// element. The second kernel is wrong on purpose.
#include "arrays.h"

__global__ void plain(
    int* in, int* out) {
  int i = blockIdx.x * 4 + threadIdx.x;
  int c = i + 1;
  out[i] = in[c-1] + in[c] + in[c+1];
}

__global__ void no_halo(
    int* in, int* out) {
  __shared__ int s[4 + 2];
  int i = blockIdx.x * 4 + threadIdx.x;
  int c = threadIdx.x + 1;
  s[c] = in[i + 1];
  __syncthreads();
  out[i] = s[c-1] + s[c] + s[c+1];
}

__global__ void halo(
    int* in, int* out) {
  __shared__ int s[4 + 2];
  int i = blockIdx.x * 4 + threadIdx.x;
  int c = threadIdx.x + 1;
  s[c] = in[i + 1];
  if (c == 1) s[0] = in[i];
  if (c == 4) s[5] = in[i + 2];
  __syncthreads();
  out[i] = s[c-1] + s[c] + s[c+1];
}

template <int T, int N>
__global__ void blur(
    int in[][N + 2], int out[][N]) {
  __shared__ int s[T + 2][T + 2];
  int top = blockIdx.y * T;
  int left = blockIdx.x * T;
  int x = threadIdx.x, y = threadIdx.y;
  for (int r = y; r < T + 2; r += T)
    for (int c = x; c < T + 2; c += T)
      s[r][c] = in[top + r][left + c];
  __syncthreads();
  int sum = 0;
  for (int r = y; r < y + 3; ++r)
    for (int c = x; c < x + 3; ++c)
      sum += s[r][c];
  out[top + y][left + x] = sum;
}

int digit(int i) { return (5 * i + i / 7) % 9 + 1; }

template <int T, int N>
void run_blur() {
  auto in = (int (*)[N + 2])filled<int>((N + 2) * (N + 2), digit);
  int* out = unfilled<int>(N * N);
  blur<T, N><<<dim3(N / T, N / T), dim3(T, T)>>>(in, (int (*)[N])out);
  print_sum("out", out, N * N);
}

int main() {
  int* in = filled<int>(12 + 2, digit);
  for (auto kernel : {plain, no_halo, halo}) {
    int* out = unfilled<int>(12);
    kernel<<<3, 4>>>(in, out);
    if (kernel != no_halo) print_sum("out", out, 12);
  }
  run_blur<4, 8>();
  run_blur<16, 32>();
  return cudaDeviceSynchronize() != cudaSuccess;
}
