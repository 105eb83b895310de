// One launch for each form that `variables` and `array` write.
#include <cstdio>

struct Dot {
  float across;
  int down;
};
__device__ long long totals[3];
__constant__ bool flags[2] = {true, false};

__global__ void shade(int* image, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) image[row * width + col] = 10 * row + col;
}

__global__ void forms(Dot* dots, float* low, float* high, int* none, float zero) {
  __shared__ float tile[2];
  unsigned long long most = ~0ull - threadIdx.x;
  bool is_first = flags[threadIdx.x];
  float endless = -1 / zero;
  float* mine = &tile[threadIdx.x];
  *mine = 0.1f;
  __syncthreads();
  dots[threadIdx.x] = {tile[1 - threadIdx.x], -7};
  low[threadIdx.x] = endless;
  high[threadIdx.x] = zero / zero;
  if (is_first) totals[1] = most / 2;
}

__global__ void large(unsigned* data, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) data[i] = 3u * i;
}

int main() {
  int* image;
  Dot* dots;
  float* both;
  unsigned* data;
  cudaMalloc(&image, 35 * sizeof(int));
  cudaMalloc(&dots, 2 * sizeof(Dot));
  cudaMalloc(&both, 5 * sizeof(float));
  cudaMalloc(&data, 500000 * sizeof(unsigned));
  shade<<<dim3(2, 2), dim3(4, 4)>>>(image, 7, 5);
  forms<<<1, 2>>>(dots, both, both + 3, nullptr, 0);
  large<<<100, 64>>>(data, 499999);
  puts("done");
}
