// One thread for each pixel of an image, and for each cell of a volume.
#include "arrays.h"

__global__ void invert(
    int* in, int* out, int w, int h) {
  int col = blockIdx.x * blockDim.x
          + threadIdx.x;
  int row = blockIdx.y * blockDim.y
          + threadIdx.y;
  if (col < w && row < h) {
    int i = row * w + col;
    out[i] = 99 - in[i];
  }
}

__global__ void number(
    int* cube, int w, int h) {
  int x = blockIdx.x * 2 + threadIdx.x;
  int y = blockIdx.y * 2 + threadIdx.y;
  int z = blockIdx.z * 2 + threadIdx.z;
  int i = (z * h + y) * w + x;
  cube[i] = i;
}

template <typename Rule>
void invert_image(int w, int h, int side, Rule pixel_at) {
  int* in = filled<int>(w * h, pixel_at);
  int* out = unfilled<int>(w * h);
  dim3 block(side, side);
  dim3 grid((w + side - 1) / side, (h + side - 1) / side);
  invert<<<grid, block>>>(in, out, w, h);
  print_sum("out", out, w * h);
}

int main() {
  invert_image(7, 5, 4, [](int i) { return i; });
  invert_image(200, 150, 16, [](int i) {
    int x = i % 200 - 100, y = i / 200 - 75;
    return (x * x + y * y) / 24 % 100;
  });
  int* cube = unfilled<int>(6 * 4 * 4);
  number<<<dim3(3, 2, 2), dim3(2, 2, 2)>>>(cube, 6, 4);
  print_sum("cube", cube, 6 * 4 * 4);
  return cudaDeviceSynchronize() != cudaSuccess;
}
