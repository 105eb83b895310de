// One situation for each word that it takes as its argument.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <string>

__device__ float total;
__device__ int next_ticket, racy, tickets[1000];

// Which bits come out depends on the order of the blocks.
__global__ void unordered() {
  atomicAdd(&total, 1.0f / (blockIdx.x * 64 + threadIdx.x + 1));
  if (threadIdx.x == 0) tickets[blockIdx.x] = atomicAdd(&next_ticket, 1 + blockIdx.x % 3);
}

__global__ void races() {
  for (int i = 0; i < blockIdx.x % 7; ++i) racy = racy * 3 + tickets[(blockIdx.x + i) % 1000]++;
}

__global__ void bump() { tickets[blockIdx.x] += 10; }

__global__ void uneven() {
  for (int i = 0; i < (blockIdx.x % 8 == 0 ? 200 : 1); ++i) tickets[blockIdx.x] += clock();
}

__global__ void where() { asm volatile("mov.u32 %0, %%smid;" : "=r"(tickets[blockIdx.x])); }

__global__ void product(const float* a, const float* b, float* c, size_t n) {
  const size_t row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

__global__ void textured(cudaTextureObject_t texture) {
  if (texture != 0) total = tex2Dgather<float4>(texture, 0, 0).x;
}

__global__ void sparse(int row) {
  int sums[4] = {};
  asm volatile(
      "mma.sp.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%4}, {%4,%4}, "
      "{%0,%1,%2,%3}, %4, 0;" : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) : "r"(row));
}

__device__ __noinline__ int bottomless(int n) { return n < 0 ? 0 : bottomless(n + 1) * 3 + tickets[n % 9]; }
__global__ void overflows() { racy = bottomless(0); }

__global__ void stuck() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1;");
  else asm volatile("bar.sync 2;");
}

__global__ void calls(int (*function)(int)) { racy = function(1) + (racy ? int(size_t(bottomless)) : 0); }

__global__ void frees(int* pointer) { free(pointer); }

__global__ void halo() {
  __shared__ int window[64];
  window[threadIdx.x] = racy;
  __syncthreads();
  tickets[threadIdx.x] = window[int(threadIdx.x) - 1];
}

__global__ void wild(int index) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x == 0 ? index : threadIdx.x] = 1;
}

__global__ void copies(int* to, const int* from, int at = 0) { to[at] = *from; }

__global__ void too_few() {
  if (threadIdx.x < 16) tickets[threadIdx.x] = __shfl_down_sync(~0u, threadIdx.x, 8);
  __syncthreads();
}

__global__ void saturates() {
#pragma unroll 1
  for (int i = 0; i < threadIdx.x; ++i) atomicMax(&racy, 7);
  tickets[threadIdx.x] = 1;
}

__global__ void counts_tries() {
  while (atomicCAS(&next_ticket, 0, 1) != 0) atomicAdd(&racy, 1);
  atomicExch(&next_ticket, 0);
}

__global__ void hands_on() {
  if (blockIdx.x == 0) racy = 5;
  if (blockIdx.x == 70) tickets[0] = racy;
}

__device__ __noinline__ int descend(int n) { return n == 0 ? 0 : descend(n - 1) * 3 + tickets[n % 9]; }
__global__ void deep() { racy = descend(3000); }

__global__ void chatters(unsigned end) {
  for (unsigned i = 0; i != end; i += 2) printf("thread %d at %u\n", threadIdx.x, i);
}

int main(int, char** argv) {
  const std::string what = argv[1];
  if (what == "order") {
    unordered<<<1000, 64>>>();
    races<<<1000, 64>>>();
    bump<<<1000, 1>>>();
    float sum;
    int outcome, last;
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    cudaMemcpyFromSymbol(&outcome, racy, sizeof outcome);
    cudaMemcpyFromSymbol(&last, tickets, sizeof last, 500 * sizeof last);
    printf("%a %d %d\n", sum, outcome, last);
  }
  if (what == "schedule") {
    uneven<<<64, 512>>>();
    where<<<64, 512>>>();
  }
  if (what == "huge") {
    float *factor, *result;
    cudaMallocManaged(&factor, size_t(8192) * 8192 * sizeof(float));
    cudaMalloc(&result, size_t(8192) * 8192 * sizeof(float));
    product<<<dim3(512, 512), dim3(16, 16)>>>(factor, factor, result, 8192);
  }
  if (what == "texture") bump<<<1, 1>>>(), textured<<<1, 1>>>(0);
  if (what == "sparse") sparse<<<1, 32>>>(0);
  if (what == "overflow") overflows<<<200, 256>>>();
  if (what == "deadlock") stuck<<<1, 64>>>();
  if (what == "call") calls<<<1, 1>>>(nullptr);
  if (what == "free") frees<<<1, 1>>>((int*)64);
  int *first, *second;
  cudaMallocManaged(&first, 1024 * sizeof(int));
  cudaMallocManaged(&second, 1024 * sizeof(int));
  if (what == "halo") halo<<<1, 64>>>();
  if (what == "wild") wild<<<1, 32, 128>>>(0x20000010);
  if (what == "unsized") wild<<<1, 32>>>(0);
  if (what == "managed") copies<<<1, 1>>>(first, second, 1152);
  if (what == "neighbour") {
    cudaMalloc(&first, 1024 * sizeof(int));
    int* next;
    cudaMalloc(&next, 1024 * sizeof(int));
    copies<<<1, 1>>>(first, second, next - first);
  }
  if (what == "handed") {
    cudaMalloc(&first, 3 * sizeof(int));
    copies<<<1, 1>>>(first, second, 1);
    copies<<<1, 1>>>(second, first + 1);
    cudaMallocManaged(&second, sizeof(int));
    copies<<<1, 1>>>(first, second);
    copies<<<1, 1>>>(second, first + 2);
  }
  if (what == "host") copies<<<1, 1>>>(first, new int);
  if (what == "freed") cudaMalloc(&second, 4), cudaFree(second), copies<<<1, 1>>>(first, second);
  if (what == "chatter") chatters<<<256, 256>>>(3);
  if (what == "mask") too_few<<<1, 32>>>();
  if (what == "loops") saturates<<<1, 32>>>(), counts_tries<<<1, 32>>>();
  if (what == "race") hands_on<<<200, 1>>>();
  if (what == "deep") cudaDeviceSetLimit(cudaLimitStackSize, 100000), deep<<<1, 1>>>();
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
