// Leaves too little device memory for a second copy of its array.
#include <cuda.h>

#include <cstdio>

__global__ void bump(int* values, size_t last) { values[last - threadIdx.x] += 1; }

int main() {
  const size_t bytes = size_t(1) << 30, last = bytes / sizeof(int) - 1;
  int* values;
  cudaMalloc(&values, bytes);
  cudaMemset(values, 0, bytes);

  // Taken through the driver, this is no allocation that Warpglass saves.
  size_t free, total;
  CUresult (*allocate)(CUdeviceptr*, size_t);
  CUdeviceptr ballast;
  cudaMemGetInfo(&free, &total);
  cudaGetDriverEntryPointByVersion("cuMemAlloc", reinterpret_cast<void**>(&allocate), 13000, cudaEnableDefault);
  if (free > bytes / 2 && allocate(&ballast, free - bytes / 2) != CUDA_SUCCESS) return 1;

  bump<<<1, 32>>>(values, last);
  int result;
  cudaMemcpy(&result, values + last, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d\n", result);
}
