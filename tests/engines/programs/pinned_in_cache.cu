// Pins an array in the L2 cache, first for a stream and then for one launch.
#include <cstdio>

__global__ void add(int* values) { values[threadIdx.x] += 1; }

int main() {
  int* values;
  cudaMalloc(&values, 32 * sizeof(int));
  cudaMemset(values, 0, 32 * sizeof(int));
  cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20);
  cudaLaunchAttribute pin{cudaLaunchAttributeAccessPolicyWindow};
  pin.val.accessPolicyWindow = {values, 32 * sizeof(int), 1, cudaAccessPropertyPersisting, cudaAccessPropertyNormal};

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamSetAttribute(stream, pin.id, &pin.val);
  add<<<1, 32, 0, stream>>>(values);

  const cudaLaunchConfig_t config{1, 32, 0, cudaStreamPerThread, &pin, 1};
  cudaStreamSynchronize(stream);
  cudaLaunchKernelEx(&config, add, values);
  cudaDeviceSynchronize();

  int last;
  cudaMemcpy(&last, values + 31, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %s\n", last, cudaGetErrorName(cudaGetLastError()));
}
