// A product with ldmatrix and mma. The eight rows of each matrix share four banks, unless an XOR moves them apart.
#include <cuda_fp16.h>

#include <cstdio>
#include <vector>

constexpr int kSize = 128;
constexpr int kTile = 64;

/// The column at which eight halves of a row are kept.
template <bool Swizzles>
__device__ int kept_at(int row, int column) {
  return Swizzles ? column ^ (row % 8 * 8) : column;
}

__device__ unsigned shared_address(const void* pointer) { return unsigned(__cvta_generic_to_shared(pointer)); }

template <bool Swizzles>
__global__ void multiply(const half* a, const half* b, float* c) {
  __shared__ __align__(128) half tile_a[kTile][kTile];
  __shared__ __align__(128) half tile_b[kTile][kTile];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  float sums[8][4] = {};
  for (int start = 0; start < kSize; start += kTile) {
    for (int i = threadIdx.x; i < kTile * kTile / 8; i += blockDim.x) {
      const int row = i / 8, column = i % 8 * 8;
      *(int4*)&tile_a[row][kept_at<Swizzles>(row, column)] = *(const int4*)&a[(top + row) * kSize + start + column];
      *(int4*)&tile_b[row][kept_at<Swizzles>(row, column)] = *(const int4*)&b[(start + row) * kSize + left + column];
    }
    __syncthreads();
    for (int k = 0; k < kTile; k += 16) {
      unsigned from_a[4];
      const int row = 16 * warp + lane % 16;
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(from_a[0]), "=r"(from_a[1]), "=r"(from_a[2]), "=r"(from_a[3])
                   : "r"(shared_address(&tile_a[row][kept_at<Swizzles>(row, k + lane / 16 * 8)])));
#pragma unroll
      for (int n = 0; n < 8; ++n) {
        unsigned from_b[2];
        const int depth = k + lane % 16;
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                     : "=r"(from_b[0]), "=r"(from_b[1])
                     : "r"(shared_address(&tile_b[depth][kept_at<Swizzles>(depth, 8 * n)])));
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
                     "{%0, %1, %2, %3};"
                     : "+f"(sums[n][0]), "+f"(sums[n][1]), "+f"(sums[n][2]), "+f"(sums[n][3])
                     : "r"(from_a[0]), "r"(from_a[1]), "r"(from_a[2]), "r"(from_a[3]), "r"(from_b[0]), "r"(from_b[1]));
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int n = 0; n < 8; ++n) {
    float* first = &c[(top + 16 * warp + lane / 4) * kSize + left + 8 * n + lane % 4 * 2];
    *(float2*)first = make_float2(sums[n][0], sums[n][1]);
    *(float2*)(first + 8 * kSize) = make_float2(sums[n][2], sums[n][3]);
  }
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
  multiply<false><<<grid, 128>>>(a, b, c);
  check("plain", c);
  multiply<true><<<grid, 128>>>(a, b, c);
  check("swizzled", c);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
