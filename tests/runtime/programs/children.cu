// Kernels that launch kernels: their arguments, their order and their errors.
#include "show.h"

struct Mixed {
  char c;
  double d;
  int list[3];
};

__device__ int results[8];

__global__ void append(int* to, int digit) { *to = 10 * *to + digit; }
__global__ void mixed(char c, Mixed m, short s) { results[0] = c + m.c + int(m.d) + m.list[2] + s; }
__global__ void say(const char* what, const int* value) { printf("%s %d\n", what, *value); }

__global__ void staged(int* to) {
  extern __shared__ int sized[];
  sized[threadIdx.x] = threadIdx.x + blockIdx.y;
  __syncthreads();
  atomicAdd(to, sized[blockDim.x - 1 - threadIdx.x]);
}

/// Its child belongs to it, so whatever follows it follows the child.
__global__ void delegate(int* to, int digit) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(to, digit + 1);
  append<<<1, 1>>>(to, digit);
}

__global__ void ordered() {
  results[1] = 1;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(results + 1, 6);
  say<<<1, 1, 0, cudaStreamTailLaunch>>>("at the tail", results + 1);
  append<<<1, 1>>>(results + 1, 2);
  delegate<<<1, 1>>>(results + 1, 3);
  append<<<1, 1>>>(results + 1, 5);
  mixed<<<1, 1, 0, cudaStreamFireAndForget>>>(1, {20, 300.5, {0, 0, 4000}}, 5000);
  staged<<<dim3(1, 2), 8, 8 * sizeof(int)>>>(results + 2);
}

__global__ void streams(int* copied) {
  cudaStream_t one, other;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  append<<<1, 1, 0, one>>>(results + 3, 7);
  cudaEventRecord(done, one);
  cudaStreamWaitEvent(other, done, 0);
  append<<<1, 1, 0, other>>>(results + 3, 8);
  cudaMemsetAsync(copied, 0, 8, other);
  cudaMemcpyAsync(copied, results + 3, 4, cudaMemcpyDeviceToDevice, other);
  printf("%d %d %d\n", cudaEventDestroy(done), cudaStreamDestroy(one), cudaStreamDestroy(other));
}

__global__ void split(int* values, int count) {
  if (count == 1) return void(atomicAdd(results + 4, *values));
  split<<<1, 2>>>(values + threadIdx.x * count / 2, count / 2);
}

__global__ void errors() {
  append<<<1, 2048>>>(results + 5, 1);
  printf("%d ", cudaPeekAtLastError());
  printf("%d ", cudaGetLastError());
  printf("%d\n", cudaGetLastError());
  append<<<0, 1>>>(results + 5, 1);
  printf("%d\n", cudaGetLastError());
  append<<<1, 1, 100000>>>(results + 5, 1);
  printf("%d\n", cudaGetLastError());
  cudaStream_t stream;
  printf("%d\n", cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  cudaGetLastError();
  int device = -1;
  cudaGetDevice(&device);
  printf("device %d\n", device);
  printf("%s: %s\n", cudaGetErrorName(cudaErrorInvalidValue), cudaGetErrorString(cudaSuccess));
}

int main() {
  int* values;
  int host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  cudaMalloc(&values, sizeof host);
  cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
  ordered<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  split<<<1, 2>>>(values, 8);
  streams<<<1, 1>>>(values);
  SHOW(cudaDeviceSynchronize());
  errors<<<1, 1>>>();
  SHOW(cudaMemcpy(host, values, 8, cudaMemcpyDeviceToHost));
  printf("%d %x\n", host[0], host[1]);
  cudaMemcpyFromSymbol(host, results, sizeof host);
  for (int value : host) printf("%d ", value);
  printf("\n");
}
