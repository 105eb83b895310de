// Bad addresses, and memory that nothing wrote. See bugs.h.
#include <cassert>

#include "bugs.h"

struct Matrix {
  int width;
  float* elements;
};

template <bool kTwin>
__global__ void through_a_member(Matrix m) {
  m.elements[threadIdx.x + (kTwin ? 0 : 1)] = m.width;  // bug
}

template <bool kTwin>
__global__ void into_padding(float* out, int n) {
  const int i = thread_in_grid();
  if (kTwin ? i < n : i <= n) out[i] = 1;  // bug
}

template <bool kTwin>
__global__ void into_next_allocation(const float* in, float* out, int n) {
  const int i = thread_in_grid();
  if (!kTwin || i + 1 < n) out[i] = in[i + 1];  // bug
}

template <bool kTwin>
__global__ void before_the_start(float* out, const float* in) {
  const int i = thread_in_grid();
  if (!kTwin || i > 0) out[i] = in[i - 1];  // bug
}

template <bool kTwin>
__global__ void last_of_many_blocks(float* out, int n) {
  const int i = thread_in_grid();
  if (!kTwin || i < n) out[i] = i;  // bug
}

__device__ int counts[128], beside_counts[128];

template <bool kTwin>
__global__ void variable_overrun(int shift) {
  beside_counts[threadIdx.x] = 1;
  counts[kTwin ? (threadIdx.x + shift) % 128 : threadIdx.x + shift] = 2;  // bug
}

template <bool kTwin>
__global__ void into_next_shared(float* out, int shift) {
  __shared__ float left[32], right[32];
  left[threadIdx.x] = right[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const int next = kTwin ? (threadIdx.x + shift) % 32 : threadIdx.x + shift;
  out[threadIdx.x] = left[next] + right[31 - threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void dynamic_too_small(float* out) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = threadIdx.x;  // bug
  __syncthreads();
  if (threadIdx.x == 0) *out = staged[1];
}

template <bool kTwin>
__global__ void dynamic_without_size(int value) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = value;  // bug
}

template <bool kTwin>
__global__ void local_overrun(float* out, int n, int at) {
  float window[8];
  float sums[12];
  for (int i = 0; i < 8; ++i) window[i] = out[threadIdx.x] + i;
  for (int i = 0; i < 12; ++i) sums[i] = out[threadIdx.x] * i;
  window[kTwin ? n - 1 : n] = 0;  // bug
  out[threadIdx.x] = window[at] + sums[at];
}

__constant__ float weights[4] = {1, 2, 3, 4};
__constant__ float biases[4] = {5, 6, 7, 8};

template <bool kTwin>
__global__ void constant_overrun(float* out) {
  out[threadIdx.x] = weights[threadIdx.x % (kTwin ? 4 : 5)] + biases[threadIdx.x % 4];  // bug
}

template <bool kTwin>
__global__ void null_pointer(float* out) {
  out[threadIdx.x] = 1;  // bug
}

template <bool kTwin>
__global__ void freed_pointer(float* out) {
  out[threadIdx.x] = 2;  // bug
}

template <bool kTwin>
__global__ void host_pointer(float* out) {
  out[threadIdx.x] = 3;  // bug
}

template <bool kTwin>
__global__ void misaligned_vector(const float* in, float4* out, int first) {
  *out = *reinterpret_cast<const float4*>(in + first);  // bug
}

template <bool kTwin>
__global__ void misaligned_shared(int letters) {
  extern __shared__ char bytes[];
  reinterpret_cast<double*>(bytes + letters)[threadIdx.x] = 1;  // bug
}

template <bool kTwin>
__global__ void failed_assert(int n) {
  assert(thread_in_grid() < n);  // bug
}

template <bool kTwin>
__global__ void sum_never_cleared(const float* in, float* sums) {
  sums[threadIdx.x] += in[threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void total_never_cleared(int* total) {
  atomicAdd(total, threadIdx.x);  // bug
}

template <bool kTwin>
__global__ void copy_too_short(const float* in, float* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // bug
}

template <bool kTwin>
__global__ void shared_partly_filled(const float* in, float* out, int n) {
  __shared__ float part[64];
  if (kTwin || threadIdx.x < n) part[threadIdx.x] = threadIdx.x < n ? in[threadIdx.x] : 0;
  __syncthreads();
  if (threadIdx.x < 32) out[threadIdx.x] = part[threadIdx.x] + part[threadIdx.x + 32];  // bug
}

template <bool kTwin>
__global__ void bins_never_cleared(int* out) {
  __shared__ int bins[8];
  if (kTwin && threadIdx.x < 8) atomicExch(&bins[threadIdx.x], 0);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 8], 1);  // bug
  __syncthreads();
  if (threadIdx.x < 8) atomicExch(&out[threadIdx.x], bins[threadIdx.x]);
}

template <bool kTwin>
__global__ void grid_rounded_down(float* out, int n) {
  if (thread_in_grid() < n) out[thread_in_grid()] = 1;  // bug
}

template <bool kTwin>
__global__ void rows_rounded_down(float* image, int width, int height) {
  const int x = thread_in_grid(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = 1;  // bug
}

template <bool kTwin>
__global__ void no_block_index(float* out) {
  out[(kTwin ? blockIdx.x * blockDim.x : 0) + threadIdx.x] = 1;  // bug
}

template <bool kTwin>
__global__ void block_index_added(float* out) {
  out[blockIdx.x * (kTwin ? blockDim.x : 1) + threadIdx.x] = 1;  // bug
}

template <bool kTwin>
__global__ void axes_swapped(float* image, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = 1;  // bug
}

template <bool kTwin>
__global__ void local_never_cleared(const int* in, int* out) {
  int seen[16];
  for (int i = 0; kTwin && i < 16; ++i) seen[i] = 0;
  for (int i = 0; i < in[40]; ++i) seen[in[i] % 16] += 1;  // bug
  out[threadIdx.x] = seen[in[threadIdx.x] % 16];
}

template <bool kTwin>
__global__ void allocated_in_elements(double* out, int n) {
  if (thread_in_grid() < n) out[thread_in_grid()] = 1;  // bug
}

template <bool kTwin>
__global__ void index_overflows(char* out, int row, int width, long long first) {
  const long long start = kTwin ? static_cast<long long>(row) * width - first : row * width;
  out[start + threadIdx.x] = 1;  // bug
}

int main(int argc, char** argv) {
  static float on_host[32];
  const std::map<std::string, Bug> bugs{
      BUG(through_a_member, kernel<<<1, 100>>>(Matrix{10, fresh(100)})),
      BUG(into_padding, kernel<<<4, 32>>>(fresh(100), 100)),
      // cudaMalloc leaves no gap after a multiple of 512 bytes.
      BUG(into_next_allocation, float* in = filled(1024); kernel<<<4, 256>>>(in, zeros(1024), 1024)),
      BUG(before_the_start, float* out = zeros(1024); kernel<<<4, 256>>>(out, filled(1024))),
      BUG(last_of_many_blocks, kernel<<<1000, 64>>>(fresh(63999), 63999)),
      BUG(variable_overrun, kernel<<<1, 128>>>(1)),
      BUG(into_next_shared, kernel<<<1, 32>>>(fresh(32), 1)),
      BUG(dynamic_too_small, kernel<<<1, 64, kTwin ? 64 * sizeof(float) : 64>>>(fresh(1))),
      BUG(dynamic_without_size, kernel<<<1, 32, kTwin ? 32 * sizeof(float) : 0>>>(1)),
      BUG(local_overrun, kernel<<<1, 32>>>(filled(32), 8, 3)),
      BUG(constant_overrun, kernel<<<1, 32>>>(fresh(32))),
      BUG(null_pointer, kernel<<<1, 32>>>(kTwin ? fresh(32) : nullptr)),
      // The module is loaded first, or its variables would take the freed place.
      BUG(freed_pointer, cudaFuncAttributes attributes; cudaFuncGetAttributes(&attributes, kernel);
          float* out = fresh(32); if (!kTwin) cudaFree(out); kernel<<<1, 32>>>(out)),
      BUG(host_pointer, kernel<<<1, 32>>>(kTwin ? fresh(32) : on_host)),
      BUG(misaligned_vector, kernel<<<1, 1>>>(filled(8), fresh<float4>(1), kTwin ? 4 : 1)),
      BUG(misaligned_shared, kernel<<<1, 1, 64>>>(kTwin ? 8 : 5)),
      BUG(failed_assert, kernel<<<4, 32>>>(kTwin ? 128 : 127)),
      BUG(sum_never_cleared, kernel<<<1, 32>>>(filled(32), kTwin ? zeros(32) : fresh(32))),
      BUG(total_never_cleared, int* total = fresh<int>(1); if (kTwin) cudaMemset(total, 0, sizeof(int));
          kernel<<<2, 32>>>(total)),
      BUG(copy_too_short, float* in = fresh(32);
          cudaMemcpy(in, on_host, sizeof on_host / (kTwin ? 1 : 2), cudaMemcpyHostToDevice); kernel<<<1, 32>>>(in, fresh(32))),
      BUG(shared_partly_filled, kernel<<<1, 64>>>(filled(63), fresh(32), 63)),
      BUG(bins_never_cleared, kernel<<<1, 64>>>(fresh<int>(8))),
      BUG(grid_rounded_down, kernel<<<(1000 + (kTwin ? 255 : 0)) / 256, 256>>>(fresh(1000), 1000)),
      BUG(rows_rounded_down, kernel<<<dim3(4, (50 + (kTwin ? 15 : 0)) / 16), dim3(16, 16)>>>(fresh(64 * 50), 64, 50)),
      BUG(no_block_index, kernel<<<4, 64>>>(fresh(256))),
      BUG(block_index_added, kernel<<<4, 64>>>(fresh(256))),
      BUG(axes_swapped, kernel<<<kTwin ? dim3(4, 2) : dim3(2, 4), dim3(16, 16)>>>(fresh(64 * 32), 64, 32)),
      BUG(local_never_cleared, kernel<<<1, 16>>>(filled<int>(41, 0), fresh<int>(16))),
      BUG(allocated_in_elements, double* out; cudaMalloc(&out, 1000 * (kTwin ? sizeof(double) : 1));
          kernel<<<4, 256>>>(out, 1000)),
      BUG(index_overflows, kernel<<<1, 32>>>(fresh<char>(32), 50000, 50000, 2500000000)),
  };
  return run_bug(bugs, argc, argv);
}
