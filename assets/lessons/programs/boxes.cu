// Each block has a __shared__ array of its own. The second kernel is wrong on purpose.
#include "arrays.h"

__global__ void flip(
    int* in, int* out) {
  __shared__ int box[4];
  int t = threadIdx.x;
  int i = blockIdx.x * 4 + t;
  box[t] = in[i];
  __syncthreads();
  out[i] = box[3 - t];
}

__global__ void pass_note(int* out) {
  __shared__ int note[4];
  int t = threadIdx.x;
  if (blockIdx.x == 0)
    note[t] = 10 + t;
  __syncthreads();
  if (blockIdx.x == 1)
    out[t] = note[t];
}

int main() {
  int* in = filled<int>(12, [](int i) { return 10 + i; });
  int* out = unfilled<int>(12);
  flip<<<3, 4>>>(in, out);
  print_sum("out", out, 12);
  pass_note<<<2, 4>>>(unfilled<int>(4));
  return cudaDeviceSynchronize() != cudaSuccess;
}
