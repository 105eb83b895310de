// A product with wmma through tiles in shared memory. Rows of 128 bytes all start in one bank, and padded ones do not.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <vector>

using namespace nvcuda;

constexpr int kSize = 128;
constexpr int kTile = 64;

template <int Padding>
__global__ void multiply(const half* a, const half* b, float* c) {
  __shared__ __align__(32) half tile_a[kTile][kTile + Padding];
  __shared__ __align__(32) half tile_b[kTile][kTile + Padding];
  const int warp = threadIdx.x / 32;
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0.0f);
  for (int start = 0; start < kSize; start += kTile) {
    for (int i = threadIdx.x; i < kTile * kTile / 8; i += blockDim.x) {
      const int row = i / 8, column = i % 8 * 8;
      *(int4*)&tile_a[row][column] = *(const int4*)&a[(top + row) * kSize + start + column];
      *(int4*)&tile_b[row][column] = *(const int4*)&b[(start + row) * kSize + left + column];
    }
    __syncthreads();
    for (int k = 0; k < kTile; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> from_a;
      wmma::load_matrix_sync(from_a, &tile_a[16 * warp][k], kTile + Padding);
      for (int n = 0; n < 4; ++n) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> from_b;
        wmma::load_matrix_sync(from_b, &tile_b[k][16 * n], kTile + Padding);
        wmma::mma_sync(sums[n], from_a, from_b, sums[n]);
      }
    }
    __syncthreads();
  }
  for (int n = 0; n < 4; ++n)
    wmma::store_matrix_sync(&c[(top + 16 * warp) * kSize + left + 16 * n], sums[n], kSize, wmma::mem_row_major);
}

int value_of_a(int i) { return i * 7 % 11 - 5; }
int value_of_b(int i) { return i * 5 % 13 - 6; }

void check(const char* name, float* c) {
  std::vector<float> result(kSize * kSize);
  cudaMemcpy(result.data(), c, result.size() * sizeof(float), cudaMemcpyDeviceToHost);
  int wrong = 0;
  double checksum = 0;
  for (int i = 0; i < kSize * kSize; ++i) {
    int sum = 0;
    for (int k = 0; k < kSize; ++k) sum += value_of_a(i / kSize * kSize + k) * value_of_b(k * kSize + i % kSize);
    wrong += result[i] != sum;
    checksum += result[i] * (i % 97);
  }
  std::printf("%s: %d wrong, checksum %.0f\n", name, wrong, checksum);
  cudaMemset(c, 0, result.size() * sizeof(float));
}

int main() {
  std::vector<half> host_a(kSize * kSize), host_b(kSize * kSize);
  for (int i = 0; i < kSize * kSize; ++i) {
    host_a[i] = __float2half(value_of_a(i));
    host_b[i] = __float2half(value_of_b(i));
  }
  half *a, *b;
  float* c;
  cudaMalloc(&a, host_a.size() * sizeof(half));
  cudaMalloc(&b, host_b.size() * sizeof(half));
  cudaMalloc(&c, kSize * kSize * sizeof(float));
  cudaMemcpy(a, host_a.data(), host_a.size() * sizeof(half), cudaMemcpyHostToDevice);
  cudaMemcpy(b, host_b.data(), host_b.size() * sizeof(half), cudaMemcpyHostToDevice);
  const dim3 grid(kSize / kTile, kSize / kTile);
  multiply<0><<<grid, 128>>>(a, b, c);
  check("plain", c);
  multiply<8><<<grid, 128>>>(a, b, c);
  check("padded", c);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
