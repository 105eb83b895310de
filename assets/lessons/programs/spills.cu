// Each thread keeps 40 sums: with the registers that it needs, and with fewer, so that more blocks fit on an SM.
#include "arrays.h"

template <int Blocks>
__global__ void
__launch_bounds__(256, Blocks)
mix(unsigned* data, int rounds) {
  int i = blockIdx.x * 256 + threadIdx.x;
  unsigned s[40], first = data[i];
  for (int k = 0; k < 40; ++k)
    s[k] = first + k;
#pragma unroll 1
  for (int r = 0; r < rounds; ++r)
    for (int k = 0; k < 40; ++k)
      s[k] += s[(k + 7) % 40] * s[k];
  unsigned sum = 0;
  for (int k = 0; k < 40; ++k) sum += s[k];
  data[i] = sum;
}

int main() {
  constexpr int blocks = 1024;
  unsigned* data = filled<unsigned>(blocks * 256, [](int i) { return i; });
  mix<1><<<blocks, 256>>>(data, 32);
  mix<8><<<blocks, 256>>>(data, 32);
  print_sum("data", data, 256);
}
