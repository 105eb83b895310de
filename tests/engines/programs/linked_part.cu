// The other half of linked_main.cu.
__device__ int calls;

__device__ int gather(const int* in, int stride) {
  atomicAdd(&calls, 1);
  return in[threadIdx.x * stride];
}
