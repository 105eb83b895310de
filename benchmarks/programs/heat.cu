// 200 steps of heat on a square plate, whose two buffers change places.
#include <cstdlib>
#include <utility>
#include <vector>

__global__ void spread(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  out[y * n + x] = 0.25f * (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 256;
  std::vector<float> plate(n * n);
  for (int i = 0; i < n * n; ++i) plate[i] = i / n % 64 < 32 && i % 64 < 32 ? 100 : 0;
  float *now, *next;
  for (float** buffer : {&now, &next}) {
    cudaMalloc(buffer, n * n * sizeof(float));
    cudaMemcpy(*buffer, plate.data(), n * n * sizeof(float), cudaMemcpyHostToDevice);
  }
  for (int step = 0; step < 200; ++step) {
    spread<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(now, next, n);
    std::swap(now, next);
  }
  return cudaDeviceSynchronize();
}
