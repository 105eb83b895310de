// Every kernel here adds to memory in place, so a replay that was not undone shows in the output.
#include <cstdio>

__device__ int counter = 5;
__constant__ int step[2];

struct Holder {
  int* values;
  int count;
};

__global__ void bump_variable() {
  atomicAdd(&counter, step[threadIdx.x % 2]);
  if (threadIdx.x == 0) printf("from the kernel\n");
}

__global__ void bump(int* values) { values[threadIdx.x] += 1; }
__global__ void bump_by_value(Holder holder) { holder.values[threadIdx.x] += holder.count; }
__global__ void bump_indirectly(const Holder* holder) { holder->values[threadIdx.x] += holder->count; }

void show(const char* label, const int* values) {
  int last;
  cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDefault);
  printf("%s %d\n", label, last);
}

int main() {
  const int steps[2] = {1, 2};
  cudaMemcpyToSymbol(step, steps, sizeof steps);
  bump_variable<<<1, 32>>>();
  printf("after the launch\n");
  int count;
  cudaMemcpyFromSymbol(&count, counter, sizeof count);
  printf("variable %d\n", count);

  int* mapped;
  cudaHostAlloc(&mapped, 32 * sizeof(int), cudaHostAllocMapped);
  for (int i = 0; i < 32; ++i) mapped[i] = i;
  bump<<<1, 32>>>(mapped);
  show("mapped", mapped);

  Holder* holder;
  cudaMalloc(&holder, sizeof(Holder));
  const Holder of_mapped{mapped, 10};
  cudaMemcpy(holder, &of_mapped, sizeof(Holder), cudaMemcpyHostToDevice);
  bump_indirectly<<<1, 32>>>(holder);
  show("mapped, through device memory", mapped);

  alignas(4096) static int registered[1024];
  int* on_device;
  cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&on_device, registered, 0);
  bump<<<1, 32>>>(on_device);
  show("registered", on_device);

  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int* pooled;
  cudaMallocAsync(&pooled, 32 * sizeof(int), stream);
  cudaMemsetAsync(pooled, 0, 32 * sizeof(int), stream);
  bump_by_value<<<1, 32, 0, stream>>>({pooled, 7});
  cudaStreamSynchronize(stream);
  show("pooled", pooled);

  void* too_much;
  cudaMalloc(&too_much, size_t(1) << 50);
  bump<<<1, 32>>>(pooled);
  printf("last error %s\n", cudaGetErrorName(cudaGetLastError()));

  cudaDeviceReset();
  int* fresh;
  cudaMalloc(&fresh, 32 * sizeof(int));
  cudaMemset(fresh, 0, 32 * sizeof(int));
  bump<<<1, 32>>>(fresh);
  show("after a reset", fresh);
}
