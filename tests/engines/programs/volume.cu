// A seven-point stencil on a 3-D grid of 3-D blocks whose last warp is half idle.
#include <cstdio>

__global__ void stencil(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}

int main() {
  const int n = 96;
  float *in, *out;
  cudaMalloc(&in, n * n * n * sizeof(float));
  cudaMalloc(&out, n * n * n * sizeof(float));
  cudaMemset(in, 0, n * n * n * sizeof(float));
  stencil<<<dim3(n / 12, n / 4, n / 3), dim3(12, 4, 3)>>>(in, out, n);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
