// Shuffles in a warp of 20 lanes.
__device__ int sums[20];

__global__ void shuffles() {
  constexpr unsigned kLanes = 0xfffff;
  int sum = __shfl_down_sync(kLanes, threadIdx.x, 4);
  sum += __shfl_up_sync(kLanes, sum, 2, 8);
  sum += __shfl_up_sync(kLanes, sum, 2);
  sum += __shfl_xor_sync(kLanes, sum, 8);
  sums[threadIdx.x] = __shfl_sync(kLanes, sum, 14, 8);
}

int main() { shuffles<<<1, 20>>>(); }
