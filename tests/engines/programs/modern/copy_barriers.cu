// cuda::barrier: arriving before waiting, leaving early, and waiting for copies.
#include <cooperative_groups.h>

#include <cuda/barrier>

#include "arrays.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void halving(const int* in, int* out) {
  __shared__ Barrier barrier;
  __shared__ int sums[128];
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, blockDim.x);
  __syncthreads();
  sums[t] = in[t];
  for (int half = 64; half > 0; half /= 2) {
    if (t >= half) return barrier.arrive_and_drop();
    Barrier::arrival_token token = barrier.arrive();
    const int own = sums[t];
    barrier.wait(std::move(token));
    sums[t] = own + sums[t + half];
  }
  *out = sums[0];
}

template <int Alignment>
__global__ void copying(const int* in, int* out) {
  __shared__ Barrier barrier;
  __shared__ __align__(16) int buffer[256];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  int sum = 0;
  for (int tile = 0; tile < 3; ++tile) {
    cuda::memcpy_async(cooperative_groups::this_thread_block(), buffer, in + tile * 256,
                       cuda::aligned_size_t<Alignment>(sizeof buffer), barrier);
    barrier.arrive_and_wait();
    sum = 5 * sum + buffer[255 - 2 * threadIdx.x];
    barrier.arrive_and_wait();
  }
  out[threadIdx.x] = sum;
}

int main() {
  const int* in = numbers<int>(768);
  int* out = zeros<int>(128);
  halving<<<1, 128>>>(in, out);
  show("halving", out, 1);
  copying<4><<<1, 128>>>(in, out);
  show("by words", out, 128);
  copying<16><<<1, 128>>>(in, out);
  show("in bulk", out, 128);
}
