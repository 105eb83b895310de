// cp.async in each width, with parts left out, and in a pipeline of three stages.
#include "arrays.h"

__device__ unsigned place(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__global__ void widths(const int* in, int* out) {
  __shared__ __align__(16) int ones[64], twos[128], fours[256], strided[512];
  const int t = threadIdx.x;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(place(ones + t)), "l"(in + 3 * t));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(place(twos + 2 * t)), "l"(in + 2 * t + 2));
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(place(fours + 4 * t)), "l"(in + 4 * t));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(place(strided + 8 * t)), "l"(in + 4 * t));
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  const int u = 63 - t;
  out[t] = ones[u] + 3 * twos[2 * u + 1] + 5 * fours[4 * u + 2] + 7 * strided[8 * u + 3];
}

// The array ends within a thread's 16 bytes.
__global__ void ragged(const int* in, int4* out, int count) {
  __shared__ int4 sized[64], ignored[64];
  const int t = threadIdx.x;
  sized[t] = ignored[t] = {-1, -1, -1, -1};
  const int bytes = 4 * max(0, min(4, count - 4 * t));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place(sized + t)), "l"(in + 4 * t), "r"(bytes)
               : "memory");
  asm volatile("{\n.reg .pred p;\nsetp.ne.s32 p, %2, 0;\ncp.async.ca.shared.global [%0], [%1], 16, p;\n}" ::"r"(
                   place(ignored + t)),
               "l"(in + 4 * t), "r"(int(bytes < 16 || t % 3 == 0))
               : "memory");
  asm volatile("cp.async.commit_group;\ncp.async.wait_group 0;" ::: "memory");
  out[t] = sized[t];
  out[64 + t] = ignored[t];
}

__global__ void staged(const float4* in, float* out, int tiles) {
  __shared__ float4 stages[3][64];
  const int t = threadIdx.x;
  const auto fetch = [&](int tile) {
    // The last tile is fetched again, since Nsight Compute miscounts such a copy when it has a guard.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place(&stages[tile % 3][t])),
                 "l"(in + (blockIdx.x * tiles + min(tile, tiles - 1)) * 64 + t));
    asm volatile("cp.async.commit_group;");
  };
  fetch(0);
  fetch(1);
  float sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    fetch(tile + 2);
    const float4 value = stages[tile % 3][63 - t];
    sum += value.x + 2 * value.y + value.z * tile + value.w;
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[blockIdx.x * 64 + t] = sum;
}

int main() {
  int* out = zeros<int>(512);
  widths<<<1, 64>>>(numbers<int>(256), out);
  show("widths", out, 64);
  ragged<<<1, 64>>>(numbers<int>(150), (int4*)out, 150);
  show("ragged", out, 512);
  staged<<<4, 64>>>((float4*)numbers<float>(4 * 7 * 256), (float*)out, 7);
  show("staged", out, 256);
}
