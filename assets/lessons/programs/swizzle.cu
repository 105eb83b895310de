// ldmatrix reads a tile from shared memory: as it comes, with padded rows, and swizzled.
#include <cuda_fp16.h>

#include "arrays.h"

// Each lane gives the address of one row of eight halves, and gets four registers.
#define ldmatrix(r, row) \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w) \
               : "r"(unsigned(__cvta_generic_to_shared(row))) \
               : "memory")

template <int Pad, bool Xor>
__global__ void load(uint4* in, uint4* out) {
  __shared__ __align__(128)
      half tile[16][64 + Pad];
  int lane = threadIdx.x;
  for (int i = lane; i < 128; i += 32) {
    int row = i / 8, col = i % 8 * 8;
    if (Xor) col ^= row % 8 * 8;
    *(uint4*)&tile[row][col] = in[i];
  }
  __syncwarp();
  int row = lane % 16;
  int col = 16 + lane / 16 * 8;
  if (Xor) col ^= row % 8 * 8;
  uint4 r;
  ldmatrix(r, &tile[row][col]);
  out[lane] = r;
}

int main() {
  half* in = filled<half>(1024, [](int i) { return float(i / 64 + i % 64); });
  unsigned* out = unfilled<unsigned>(128);
  load<0, false><<<1, 32>>>((uint4*)in, (uint4*)out);
  print_sum("plain", out, 128);
  load<8, false><<<1, 32>>>((uint4*)in, (uint4*)out);
  print_sum("padded", out, 128);
  load<0, true><<<1, 32>>>((uint4*)in, (uint4*)out);
  print_sum("swizzled", out, 128);
}
