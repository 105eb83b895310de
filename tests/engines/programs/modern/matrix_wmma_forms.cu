// wmma in each of its types and shapes, by rows and by columns, in global and in shared memory.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <type_traits>
#include <vector>

using namespace nvcuda;
namespace narrow = wmma::experimental::precision;

constexpr int kStride = 48;
constexpr int kCells = 32 * kStride;

template <int M, int N, int K, class Factor, class LayoutA, class LayoutB, class Stored, class Sum>
__device__ void product(const Stored* a, const Stored* b, const Sum* c, Sum* d, wmma::layout_t layout) {
  constexpr bool kIsBits = std::is_same_v<Factor, narrow::b1>;
  constexpr int kFactorStride = kIsBits ? 384 : std::is_same_v<Factor, narrow::s4> ? 96 : kStride;
  wmma::fragment<wmma::matrix_a, M, N, K, Factor, LayoutA> from_a;
  wmma::fragment<wmma::matrix_b, M, N, K, Factor, LayoutB> from_b;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
  wmma::load_matrix_sync(from_a, a, kFactorStride);
  wmma::load_matrix_sync(from_b, b, kFactorStride);
  wmma::load_matrix_sync(sum, c, kStride, layout);
  if constexpr (kIsBits) {
    wmma::bmma_sync(sum, from_a, from_b, sum, wmma::experimental::bmmaBitOpAND);
  } else {
    wmma::mma_sync(sum, from_a, from_b, sum);
  }
  wmma::store_matrix_sync(d, sum, kStride, layout);
}

/// The second product takes up the result of the first.
template <int M, int N, int K, class Factor, class Stored, class Sum>
__device__ void both_ways(const Stored* a, const Stored* b, Sum* sum) {
  product<M, N, K, Factor, wmma::row_major, wmma::col_major>(a, b, sum, sum, wmma::mem_row_major);
  __syncwarp();
  if constexpr (K > 16) {
    product<M, N, K, Factor, wmma::row_major, wmma::col_major>(b, a, sum, sum, wmma::mem_col_major);
  } else {
    product<M, N, K, Factor, wmma::col_major, wmma::row_major>(a, b, sum, sum, wmma::mem_col_major);
  }
}

template <int M, int N, int K, class Factor, class Stored, class Sum>
__global__ void multiply(const Stored* a, const Stored* b, Sum* sum) {
  __shared__ __align__(32) Stored near_a[kCells];
  __shared__ __align__(32) Stored near_b[kCells];
  __shared__ __align__(32) Sum near_sum[kCells];
  both_ways<M, N, K, Factor>(a, b, sum);
  __syncthreads();
#pragma unroll 1
  for (int i = threadIdx.x; i < kCells; i += 32) {
    near_a[i] = b[i];
    near_b[i] = a[i];
    near_sum[i] = sum[i];
  }
  __syncthreads();
  both_ways<M, N, K, Factor>(near_a, near_b, near_sum);
  __syncthreads();
#pragma unroll 1
  for (int i = threadIdx.x; i < kCells; i += 32) sum[i] = near_sum[i];
}

template <class T>
T* small_numbers(unsigned seed) {
  std::vector<T> host(kCells);
  for (T& value : host) {
    seed = seed * 1664525 + 1013904223;
    if constexpr (std::is_integral_v<T>) {
      value = T(seed >> 24);
    } else {
      value = T(float(seed >> 29) - 4);
    }
  }
  T* device;
  cudaMalloc(&device, kCells * sizeof(T));
  cudaMemcpy(device, host.data(), kCells * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

template <int M, int N, int K, class Factor, class Sum, class Stored = Factor>
void run(const char* name) {
  Stored* a = small_numbers<Stored>(1);
  Stored* b = small_numbers<Stored>(2);
  Sum* sum = small_numbers<Sum>(3);
  multiply<M, N, K, Factor><<<1, 32>>>(a, b, sum);
  std::vector<Sum> result(kCells);
  cudaMemcpy(result.data(), sum, kCells * sizeof(Sum), cudaMemcpyDeviceToHost);
  double checksum = 0;
  for (int i = 0; i < kCells; ++i) checksum += double(float(result[i])) * (i % 101 + 1);
  std::printf("m%dn%dk%d %s: %.0f\n", M, N, K, name, checksum);
  cudaFree(a);
  cudaFree(b);
  cudaFree(sum);
}

template <class Factor, class Sum>
void run_shapes(const char* name) {
  run<16, 16, 16, Factor, Sum>(name);
  run<32, 8, 16, Factor, Sum>(name);
  run<8, 32, 16, Factor, Sum>(name);
}

int main() {
  run_shapes<half, float>("f16 into f32");
  run_shapes<half, half>("f16 into f16");
  run_shapes<signed char, int>("s8");
  run<16, 16, 16, unsigned char, int>("u8");
  run<16, 16, 16, __nv_bfloat16, float>("bf16");
  run<8, 32, 16, __nv_bfloat16, float>("bf16");
  run<16, 16, 8, wmma::precision::tf32, float, float>("tf32");
  run<8, 8, 4, double, double>("f64");
  run<8, 8, 32, narrow::s4, int, unsigned char>("s4");
  run<8, 8, 128, narrow::b1, int, unsigned char>("b1");
}
