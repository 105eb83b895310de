#include <cstdio>

#define N 256  // The image has N rows of N pixels.

__global__ void brighten(float* out, const float* in) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  float pixel = in[row * N + col];
  out[row * N + col] = pixel + 10;
}

int main() {
  static float image[N * N];
  for (int i = 0; i < N * N; i++) image[i] = i % 100;

  float *in, *out;
  cudaMalloc(&in, sizeof image);
  cudaMalloc(&out, sizeof image);
  cudaMemcpy(in, image, sizeof image, cudaMemcpyHostToDevice);

  dim3 block(32, 4);
  dim3 grid((N + block.x - 1) / block.x, (N + block.y - 1) / block.y);
  brighten<<<grid, block>>>(out, in);

  cudaMemcpy(image, out, sizeof image, cudaMemcpyDeviceToHost);
  printf("Pixel 5 is now %g\n", image[5]);
}
