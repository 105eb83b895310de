// The product of two tiles of 16 by 16: by 256 threads, and by one warp on the tensor cores.
#include <mma.h>

#include "arrays.h"

using namespace nvcuda::wmma;

__global__ void plain(half* a, half* b,
                      float* c) {
  int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int k = 0; k < 16; ++k)
    sum += float(a[y * 16 + k]) *
           float(b[k * 16 + x]);
  c[y * 16 + x] = sum;
}

template <class Use, class T, class Order = void>
using Tile = fragment<Use, 16, 16, 16, T, Order>;

__global__ void tensor(half* a, half* b,
                       float* c) {
  Tile<matrix_a, half, row_major> A;
  Tile<matrix_b, half, row_major> B;
  Tile<accumulator, float> C;
  fill_fragment(C, 0);
  load_matrix_sync(A, a, 16);
  load_matrix_sync(B, b, 16);
  mma_sync(C, A, B, C);
  store_matrix_sync(c, C, 16,
                    mem_row_major);
}

int main() {
  half* a = filled<half>(256, [](int i) { return float(i * i / 7 % 4); });
  half* b = filled<half>(256, [](int i) { return float((i / 16 + 1) * (i % 16 + 1) % 7 % 3); });
  float* c = unfilled<float>(256);
  plain<<<1, dim3(16, 16)>>>(a, b, c);
  print_sum("plain", c, 256);
  tensor<<<1, 32>>>(a, b, c);
  print_sum("tensor", c, 256);
}
