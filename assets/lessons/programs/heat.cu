// Heat spreads along a rod, and then over a plate. The second kernel is wrong on purpose.
#include <utility>

#include "arrays.h"

__global__ void rod(
    int* now, int* next, int n) {
  int i = blockIdx.x * 4 + threadIdx.x;
  int left = max(i - 1, 0);
  int right = min(i + 1, n - 1);
  next[i] = (now[left] + 2 * now[i]
             + now[right]) / 4;
}

__global__ void in_place(
    int* now, int n) {
  int i = blockIdx.x * 4 + threadIdx.x;
  int left = max(i - 1, 0);
  int right = min(i + 1, n - 1);
  now[i] = (now[left] + 2 * now[i]
            + now[right]) / 4;
}

const int W = 80;

__global__ void plate(
    float now[][W], float next[][W]) {
  int x = blockIdx.x*16 + threadIdx.x;
  int y = blockIdx.y*16 + threadIdx.y;
  next[y][x] = 0.2f * (now[y][x]
      + now[y][max(x - 1, 0)]
      + now[y][min(x + 1, W - 1)]
      + now[max(y - 1, 0)][x]
      + now[min(y + 1, W - 1)][x]);
}

void heat_rod() {
  const int n = 12;
  auto hot_spot = [](int i) { return i == 5 ? 256 : 0; };
  int* now = filled<int>(n, hot_spot);
  int* next = unfilled<int>(n);
  for (int step = 0; step < 4; ++step) {
    rod<<<3, 4>>>(now, next, n);
    std::swap(now, next);
  }
  print_sum("rod", now, n);
  in_place<<<3, 4>>>(now, n);
}

void heat_plate() {
  auto ring = [](int i) {
    int x = i % W - 40, y = i / W - 40;
    int r2 = x * x + y * y;
    return r2 < 12 || (r2 > 150 && r2 < 240) || (r2 > 700 && r2 < 900) ? 100.0f : 0.0f;
  };
  float* now = filled<float>(W * W, ring);
  float* next = unfilled<float>(W * W);
  for (int step = 0; step < 40; ++step) {
    plate<<<dim3(W / 16, W / 16), dim3(16, 16)>>>((float (*)[W])now, (float (*)[W])next);
    std::swap(now, next);
  }
  print_sum("plate", now, W * W);
}

int main() {
  heat_rod();
  heat_plate();
  return cudaDeviceSynchronize() != cudaSuccess;
}
