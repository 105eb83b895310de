// One bug for each word that it takes as its argument.
#include <cassert>
#include <cstdio>
#include <string>

__global__ void overrun(float* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) values[i] = 1;
}

__global__ void misaligned(char* bytes) { *reinterpret_cast<int*>(bytes + 2) = 1; }

__global__ void shared_overrun(float* values, int stride) {
  __shared__ float tile[32];
  tile[threadIdx.x * stride] = 1;
  __syncthreads();
  values[threadIdx.x] = tile[threadIdx.x];
}

__global__ void asserts(int n) { assert(threadIdx.x != n); }

// It gives up by itself after some seconds, so that a failing test cannot hang the GPU.
__global__ void endless(volatile float* values) {
  const long long start = clock64();
  while (values[0] == 0 && clock64() - start < 8000000000LL) {}
}

// It waits on a value past the end, which a replay never gets to see. It too gives up by itself.
__global__ void search(volatile float* values) {
  const long long start = clock64();
  while (values[100] == 0 && clock64() - start < 6000000000LL) {}
}

int main(int, char** argv) {
  const std::string bug = argv[1];
  float* values;
  cudaMalloc(&values, 100 * sizeof(float));
  cudaMemset(values, 0, 100 * sizeof(float));
  if (bug == "overrun") overrun<<<4, 32>>>(values, 100);
  if (bug == "freed") {
    // The module is loaded first, or its variables would take the freed place.
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, overrun);
    float* gone;
    cudaMalloc(&gone, 100 * sizeof(float));
    cudaFree(gone);
    overrun<<<1, 32>>>(gone, 100);
  }
  if (bug == "aligned") {
    // This one ends where the allocator's next block begins.
    cudaMalloc(&values, 1024 * sizeof(float));
    overrun<<<33, 32>>>(values, 1024);
  }
  if (bug == "cooperative") {
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event);
    int n = 0;
    void* arguments[] = {&values, &n};
    cudaLaunchCooperativeKernel(overrun, 1000000, 32, arguments);
  }
  if (bug == "null") overrun<<<1, 1>>>(nullptr, 100);
  if (bug == "misaligned") misaligned<<<1, 1>>>(reinterpret_cast<char*>(values));
  if (bug == "shared") shared_overrun<<<1, 32>>>(values, 100000);
  if (bug == "assert") asserts<<<1, 32>>>(7);
  if (bug == "invalid") overrun<<<1, dim3(64, 64)>>>(values, 0);
  if (bug == "search") search<<<1, 1>>>(values);
  if (bug == "endless") endless<<<4, 64>>>(values);
  printf("%s ", cudaGetErrorName(cudaGetLastError()));
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
