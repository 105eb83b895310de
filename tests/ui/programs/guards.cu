// Kernels whose branches are correct guards, named guard_..., and kernels that really diverge, named split_...
#include <cstdio>

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int line() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void guard_if(const float* in, float* out, int n) {
  int i = column();
  if (i < n) out[i] = in[i] + 1;
}

__global__ void guard_return(const float* in, float* out, int w, int h) {
  int x = column(), y = line();
  if (x >= w || y >= h) return;
  out[y * 1024 + x] = in[y * 1024 + x];
}

__global__ void guard_stride(float* out, int n) {
#pragma unroll 1
  for (int i = column(); i < n; i += gridDim.x * blockDim.x) out[i] = i;
}

__global__ void guard_border(const float* in, float* out, int n) {
  int i = column();
  if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
}

__global__ void guard_tiles(const float* a, float* c, int n) {
  __shared__ float tile[16][16];
  int row = line(), col = column();
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    tile[threadIdx.y][threadIdx.x] = row < n && t + threadIdx.x < n ? a[row * n + t + threadIdx.x] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile[threadIdx.y][k];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

__global__ void split_odd(float* out) {
  if (threadIdx.x % 2 == 0) out[column()] = 1;
}

__global__ void split_half_of_each_block(float* out) {
  if (threadIdx.x < 16) out[column()] = 1;
}

__global__ void split_both_work(const float* in, float* out, int* count) {
  if (threadIdx.x < 16) {
    out[threadIdx.x] = in[threadIdx.x];
  } else {
    atomicAdd(count, 1);
  }
}

__global__ void split_triangle(float* out) {
  if (column() <= line()) out[line() * 64 + column()] = 1;
}

__global__ void split_tree(const float* in, float* out) {
  __shared__ float sums[64];
  sums[threadIdx.x] = in[threadIdx.x];
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[0] = sums[0];
}

__global__ void split_turns(const float* in, float* out) {
#pragma unroll 1
  for (int k = 31; k >= (int)threadIdx.x; --k) out[k * 32 + threadIdx.x] = in[k];
}

int main() {
  float *in, *out;
  int* count;
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&out, 1 << 20);
  cudaMalloc(&count, 4);
  cudaMemset(in, 0, 1 << 20);
  cudaMemset(count, 0, 4);
  guard_if<<<3, 4>>>(in, out, 10);
  guard_return<<<dim3(63, 16), dim3(16, 16)>>>(in, out, 1000, 250);
  guard_tiles<<<dim3(3, 3), dim3(16, 16)>>>(in, out, 40);
  guard_return<<<dim3(1, 2), dim3(32, 2)>>>(in, out, 24, 4);
  guard_if<<<40, 256>>>(in, out, 10001);
  guard_stride<<<2, 32>>>(out, 200);
  guard_border<<<2, 32>>>(in, out, 50);
  split_odd<<<1, 32>>>(out);
  split_half_of_each_block<<<4, 32>>>(out);
  split_both_work<<<1, 32>>>(in, out, count);
  split_triangle<<<dim3(4, 4), dim3(16, 16)>>>(out);
  split_tree<<<1, 64>>>(in, out);
  split_turns<<<1, 32>>>(in, out);
  guard_if<<<200, 40>>>(in, out, 8000);
  printf("all launched\n");
}
