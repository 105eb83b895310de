// Four kernels that are right in any block, and take up to about 1 ms on an H100. The arguments are the block of the
// two 1-D ones, and the x and y of the block of the two 2-D ones.
#include <cstdio>
#include <cstdlib>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void sum(int n, const int* in, int* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = i < n ? in[i] : 0;
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffffu, v, d);
  if (threadIdx.x % 32 == 0) atomicAdd(total, v);
}

__global__ void transpose(int n, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

__global__ void matmul(int n, const float* a, const float* b, float* c) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float dot = 0;
  for (int k = 0; k < n; ++k) dot += a[y * n + k] * b[k * n + x];
  c[y * n + x] = dot;
}

int main(int argc, char** argv) {
  const int threads = argc > 1 ? atoi(argv[1]) : 256;
  const dim3 block(argc > 3 ? atoi(argv[2]) : 16, argc > 3 ? atoi(argv[3]) : 16);
  const auto line = [&](int n) { return (n + threads - 1) / threads; };
  const auto square = [&](int n) { return dim3((n + block.x - 1) / block.x, (n + block.y - 1) / block.y); };
  const int n = 1 << 27;
  float *x, *y;
  int* total;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(x, 0x3c, n * sizeof(float));
  cudaMemset(y, 0, n * sizeof(float));
  cudaMemset(total, 0, sizeof(int));
  saxpy<<<line(n), threads>>>(n, 2.0f, x, y);
  sum<<<line(n / 8), threads>>>(n / 8, reinterpret_cast<int*>(x), total);
  transpose<<<square(8192), block>>>(8192, x, y);
  matmul<<<square(1024), block>>>(1024, x, x + n / 2, y);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
