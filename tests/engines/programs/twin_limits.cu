// Kernels whose debug twins need more than their optimised code: variables, registers, stack, or time.
#include <cooperative_groups.h>

#include <cstdio>

__device__ int stock[4];
__constant__ int factor;

/// `alias` is the address of `stock`.
__global__ void variables(int* alias, cudaTextureObject_t table, int* out) {
  alias[1] += 5;
  int seen = stock[1] * factor;
  int fetched = tex1Dfetch<int>(table, 2);
  stock[2] += 1;
  printf("once\n");
  *out = seen + fetched;
}

__device__ int sum_up_to(int n, int sum) { return n == 0 ? sum : sum_up_to(n - 1, sum + (n & 1)); }

/// The optimiser makes a loop of the recursion.
__global__ void recurse(int depth, int* out) {
  int odd = sum_up_to(depth, 0);
  *out = odd;
}

__device__ int triple(int value) { return 3 * value; }
using Function = int (*)(int);
__device__ Function functions[] = {triple};

__global__ void call_listed(int index, int* out) {
  int result = functions[index](7);
  *out = result;
}

__global__ void call_given(Function function, int* out) { *out = function(9); }

__device__ void fill(int* list, int count, int first) {
  for (int i = 0; i < count; ++i) list[i] = first + i;
}

/// Its twin has a frame beyond the usual stack.
__global__ void crowd(int* out) {
  int list[600];
  fill(list, 4, threadIdx.x);
  int picked = list[out[1] & 3];
  if (threadIdx.x == 1023) *out = picked;
}

__global__ void hang_in_debug(int* out) {
#ifdef __CUDACC_DEBUG__
  for (const long long start = clock64(); clock64() - start < 20'000'000'000;) {
  }
#endif
  *out = 11;
}

__global__ void meet(int* slots, int* out) {
  slots[blockIdx.x] = 100 + blockIdx.x;
  cooperative_groups::this_grid().sync();
  int next = slots[(blockIdx.x + 1) % gridDim.x];
  if (blockIdx.x == 0) *out = next;
}

__global__ void far_block(int* out) {
  __shared__ int staged[256];
  staged[threadIdx.x] = blockIdx.x;
  __syncthreads();
  int mine = staged[255 - threadIdx.x];
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *out = mine;
}

__device__ void exchange(int& a, int& b) {
  int first = a;
  a = b;
  b = first;
}

__device__ int swap_digits(int tens, int ones) {
  exchange(tens, ones);
  return 10 * tens + ones;
}

/// One function writes to the frame of another, and neither is the kernel.
__global__ void nested(int* out) {
  int swapped = swap_digits(1, 2);
  *out = swapped;
}

int main() {
  int *out, *numbers, *alias;
  const int start[4] = {1, 2, 3, 4};
  cudaMalloc(&out, sizeof start);
  cudaMalloc(&numbers, 64 * sizeof(int));
  cudaMemcpy(out, start, sizeof start, cudaMemcpyHostToDevice);
  cudaMemcpy(numbers, start, sizeof start, cudaMemcpyHostToDevice);
  const auto print = [&] {
    int value = -1;
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    printf("%d\n", value);
  };
  cudaMemcpyToSymbol(stock, start, sizeof start);
  cudaMemcpyToSymbol(factor, &start[2], sizeof(int));
  cudaGetSymbolAddress(reinterpret_cast<void**>(&alias), stock);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {numbers, cudaCreateChannelDesc<int>(), sizeof start};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t table = 0;
  cudaCreateTextureObject(&table, &resource, &sampling, nullptr);
  size_t stack_before = 0;
  cudaDeviceGetLimit(&stack_before, cudaLimitStackSize);

  variables<<<1, 1>>>(alias, table, out), print();
  recurse<<<1, 1>>>(9, out), print();
  recurse<<<1, 1>>>(100'000, out), print();
  call_listed<<<1, 1>>>(0, out), print();
  Function function;
  cudaMemcpyFromSymbol(&function, functions, sizeof function);
  call_given<<<1, 1>>>(function, out), print();
  size_t stack_after = 0;
  cudaDeviceGetLimit(&stack_after, cudaLimitStackSize);
  crowd<<<1, 1024>>>(out), print();
  hang_in_debug<<<1, 1>>>(out), print();
  void* arguments[] = {&numbers, &out};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(meet), 40, 128, arguments), print();
  far_block<<<500'000, 256>>>(out), print();
  nested<<<1, 1>>>(out), print();

  int left[4];
  cudaMemcpyFromSymbol(left, stock, sizeof left);
  printf("stock %d %d, stack %s\n", left[1], left[2], stack_after == stack_before ? "as it was" : "changed");
  return cudaDeviceSynchronize();
}
