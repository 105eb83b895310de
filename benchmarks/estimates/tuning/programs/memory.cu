// Kernels that mostly move data.
#include "../../data.h"

__global__ void triad(float* a, const float* b, const float* c, int n) {
  const int i = along_x();
  if (i < n) a[i] = b[i] + 3 * c[i];
}

__global__ void blur5(const float* in, float* out, int side) {
  const int x = along_x(), y = along_y(), at = y * side + x;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - side] + in[at + side]);
}

__global__ void flip(const float* in, float* out, int side) {
  const int x = along_x(), y = along_y();
  if (x < side && y < side) out[y * side + x] = in[x * side + y];
}

__global__ void gather(const float* in, const int* places, float* out, int n) {
  const int i = along_x();
  if (i < n) out[i] = in[places[i]];
}

__global__ void every_eighth(const float* in, float* out) { out[along_x()] = in[8 * along_x()]; }

__global__ void copy_wide(const float4* in, float4* out, int n) {
  for (int i = along_x(); i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

__global__ void grey(const unsigned char* rgb, unsigned char* out) {
  const int i = along_x();
  out[i] = 0.3f * rgb[3 * i] + 0.6f * rgb[3 * i + 1] + 0.1f * rgb[3 * i + 2];
}

__global__ void row_sums(const float* in, float* out, int width) {
  float sum = 0;
  for (int x = 0; x < width; ++x) sum += in[along_x() * width + x];
  out[along_x()] = sum;
}

__global__ void column_sums(const float* in, float* out, int width, int height) {
  float sum = 0;
  for (int y = 0; y < height; ++y) sum += in[y * width + along_x()];
  out[along_x()] = sum;
}

__global__ void chase(const int* next, int* out, int steps) {
  int at = along_x();
  for (int step = 0; step < steps; ++step) at = next[at];
  out[along_x()] = at;
}

__global__ void spread(const float* in, float* out, int n) { out[along_x() * 33LL % n] = in[along_x()]; }

__global__ void fill(float* out) { out[along_x()] = 1; }

__global__ void look_up(const float* table, const int* keys, float* out) { out[along_x()] = table[keys[along_x()]]; }

int main() {
  constexpr int kM = 1 << 20;
  float *a = reals(32 * kM), *b = reals(16 * kM), *c = reals(16 * kM);
  triad<<<8 * kM / 256, 256>>>(a, b, c, 8 * kM);
  blur5<<<dim3(128, 128), dim3(16, 16)>>>(b, c, 2048);
  flip<<<dim3(64, 256), dim3(32, 8)>>>(b, c, 2048);
  triad<<<2 * kM / 64, 64>>>(a, b, c, 2 * kM);
  gather<<<2 * kM / 256, 256>>>(a, picks(2 * kM, 32 * kM), c, 2 * kM);
  gather<<<4 * kM / 256, 256>>>(a, picks(4 * kM, kM), c, 4 * kM);
  every_eighth<<<4 * kM / 256, 256>>>(a, c);
  copy_wide<<<1024, 256>>>(reinterpret_cast<float4*>(b), reinterpret_cast<float4*>(c), 4 * kM);
  grey<<<8 * kM / 256, 256>>>(picks<unsigned char>(24 * kM, 256), zeros<unsigned char>(8 * kM));
  row_sums<<<32, 128>>>(b, c, 1024);
  column_sums<<<32, 128>>>(b, c, 4096, 4096);
  chase<<<8, 32>>>(picks(2 * kM, 2 * kM), zeros<int>(256), 400);
  spread<<<2 * kM / 256, 256>>>(b, c, 2 * kM);
  fill<<<16 * kM / 1024, 1024>>>(c);
  look_up<<<4 * kM / 256, 256>>>(reals(4096), picks(4 * kM, 4096), c);
  return cudaDeviceSynchronize();
}
