// Launches, kernels' attributes, occupancy, streams and events, used well and badly.
#include <thread>

#include "show.h"

struct Mixed {
  char c;
  double d;
};

__constant__ int table[10];
__device__ int total;

__global__ void add(int amount) { atomicAdd(&total, amount); }
__global__ void mixed(char c, Mixed m, short s) { total = c + m.c + int(m.d) + s + table[c]; }
__global__ void __launch_bounds__(96) bounded() { total = blockDim.x; }
__global__ void say(int number) { printf("kernel %d\n", number); }

__global__ void staged(int at) {
  __shared__ int fixed[256];
  extern __shared__ int sized[];
  fixed[threadIdx.x] = threadIdx.x;
  sized[at] = 5;
  __syncthreads();
  total = fixed[at % 256 % blockDim.x] + sized[at];
}

/// Keeps too many values in registers for a block of 1,024 threads.
__global__ void hungry(volatile float* p) {
  float kept[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) kept[i] = p[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) p[i] = kept[99 - i];
}

void not_a_kernel() {}

int take_total() {
  int value = -1;
  const int zero = 0;
  cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  cudaMemcpyToSymbol(total, &zero, sizeof zero);
  return value;
}

void launches() {
  int amount = 3;
  void* arguments[] = {&amount};
  LAUNCH(add<<<dim3(2, 3), dim3(4, 2, 2)>>>(1));
  VALUE(take_total());
  LAUNCH(mixed<<<1, 1>>>(1, {20, 300.5}, 4000));
  VALUE(take_total());
  LAUNCH(add<<<0, 1>>>(1));
  LAUNCH(add<<<1, 0>>>(1));
  LAUNCH(add<<<1, 1025>>>(1));
  LAUNCH(add<<<1, dim3(64, 64)>>>(1));
  LAUNCH(add<<<1, dim3(1, 1, 65)>>>(1));
  LAUNCH(add<<<dim3(1, 65536), 1>>>(1));
  LAUNCH(add<<<1, 1, 49153>>>(1));
  LAUNCH(bounded<<<1, 97>>>());
  LAUNCH(hungry<<<1, 1024>>>(nullptr));
  VALUE(take_total());
  SHOW(cudaLaunchKernel((void*)add, 2, 5, arguments, 0, 0));
  SHOW(cudaLaunchKernel((void*)add, 2, 5, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((void*)not_a_kernel, 1, 1, arguments, 0, 0));
  SHOW(cudaLaunchKernel((void*)nullptr, 1, 1, arguments, 0, 0));
  VALUE(take_total());
  SHOW(cudaLaunchKernel((void*)bounded, 1, 96, nullptr, 0, 0));
  VALUE(take_total());
  SHOW(cudaLaunchCooperativeKernel((void*)add, 264, 1024, arguments));
  SHOW(cudaLaunchCooperativeKernel((void*)add, 265, 1024, arguments));
  VALUE(take_total());

  cudaKernel_t handle;
  SHOW(cudaGetKernel(&handle, add));
  SHOW(cudaLaunchKernel((void*)handle, 1, 1, arguments, 0, 0));
  SHOW(cudaGetKernel(&handle, not_a_kernel));
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributePriority;
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  cudaLaunchConfig_t config{2, 1024, 0, 0, attributes, 2};
  SHOW(cudaLaunchKernelEx(&config, add, 1));
  SHOW(config.gridDim = 265, cudaLaunchKernelEx(&config, add, 1));
  VALUE(take_total());
}

template <class Kernel>
void describe(const char* name, Kernel* kernel) {
  cudaFuncAttributes a{};
  show(name, cudaFuncGetAttributes(&a, kernel));
  printf("  shared %zu, constant %zu, local %zu, threads %d, registers %d, PTX %d, binary %d, dynamic %d, carve-out %d\n",
         a.sharedSizeBytes, a.constSizeBytes, a.localSizeBytes, a.maxThreadsPerBlock, a.numRegs, a.ptxVersion,
         a.binaryVersion, a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout);
}

template <class Kernel>
void residency(const char* name, Kernel* kernel, int threads, size_t shared) {
  int blocks = -1;
  printf("%d threads and %zu bytes of ", threads, shared);
  show(name, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared));
  printf("  %d blocks\n", blocks);
}

void kernels() {
  describe("add", add);
  describe("mixed", mixed);
  describe("bounded", bounded);
  describe("staged", staged);
  describe("hungry", hungry);
  describe("not_a_kernel", not_a_kernel);
  SHOW(cudaFuncGetAttributes(nullptr, add));
  const char* name = "";
  SHOW(cudaFuncGetName(&name, (const void*)mixed));
  puts(name);
  for (size_t i = 0; i < 4; ++i) {
    size_t offset = 0, size = 0;
    SHOW(cudaFuncGetParamInfo((const void*)mixed, i, &offset, &size));
    printf("  %zu bytes at %zu\n", size, offset);
  }

  for (int threads : {-1, 0, 32, 96, 128, 384, 768, 1024, 1025}) residency("add", add, threads, 0);
  for (int threads : {64, 128}) residency("bounded", bounded, threads, 0);
  for (int threads : {128, 1024}) residency("hungry", hungry, threads, 0);
  for (size_t bytes : {32768, 49152, 200000}) residency("add", add, 128, bytes);
  residency("not_a_kernel", not_a_kernel, 32, 0);
  int grid = 0, block = 0;
  size_t bytes = 0;
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&grid, add, 32, 0, 8));
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, hungry));
  printf("  %d blocks of %d\n", grid, block);
  for (int blocks : {0, 1, 6, 16, 17}) {
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, staged, blocks, 128));
    printf("  %zu bytes for each of %d\n", bytes, blocks);
  }

  LAUNCH(staged<<<1, 1, 200000>>>(49999));
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 231425));
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 231424));
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  LAUNCH(staged<<<1, 1, 200000>>>(49999));
  VALUE(take_total());
  residency("staged", staged, 128, 200000);
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 8192));
  LAUNCH(staged<<<1, 1, 8193>>>(0));
  SHOW(cudaFuncSetCacheConfig(staged, cudaFuncCachePreferL1));
  describe("staged", staged);
  residency("staged", staged, 128, 4096);
  SHOW(cudaFuncSetCacheConfig(staged, cudaFuncCachePreferEqual));
  residency("staged", staged, 128, 8192);
  SHOW(cudaFuncSetCacheConfig(staged, cudaFuncCachePreferNone));
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  residency("staged", staged, 128, 4096);
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  SHOW(cudaFuncSetCacheConfig(staged, cudaFuncCache(4)));
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  describe("staged", staged);
  residency("staged", staged, 128, 4096);
  SHOW(cudaFuncSetAttribute(staged, cudaFuncAttribute(3), 1));
  SHOW(cudaFuncSetAttribute(not_a_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1));
}

void streams() {
  cudaStream_t plain, urgent;
  int least = 9, greatest = 9, number = 9;
  unsigned flags = 9;
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  printf("  %d to %d\n", least, greatest);
  SHOW(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  SHOW(cudaStreamCreate(nullptr));
  SHOW(cudaStreamCreateWithFlags(&plain, 8));
  SHOW(cudaStreamCreate(&plain));
  SHOW(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -100));
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread, plain, urgent}) {
    SHOW(cudaStreamGetFlags(stream, &flags));
    SHOW(cudaStreamGetPriority(stream, &number));
    printf("  flags %u, priority %d\n", flags, number);
    LAUNCH(add<<<1, 1, 0, stream>>>(1));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaStreamQuery(stream));
  }
  VALUE(take_total());
  SHOW(cudaStreamGetFlags(plain, nullptr));
  SHOW(cudaStreamGetDevice(plain, &number));
  VALUE(number);
  unsigned long long first = 0, second = 0;
  SHOW(cudaStreamGetId(plain, &first));
  SHOW(cudaStreamGetId(urgent, &second));
  VALUE(first != second);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusActive;
  SHOW(cudaStreamIsCapturing(plain, &status));
  VALUE(status);

  static int calls = 0;
  static cudaError_t inside = cudaSuccess;
  const auto append_one = [](void* digits) { *(int*)digits = *(int*)digits * 10 + 1; };
  const auto append_two = [](cudaStream_t, cudaError_t error, void* digits) {
    *(int*)digits = *(int*)digits * 10 + 2 + error;
    void* p;
    inside = cudaMalloc(&p, 4);
  };
  SHOW(cudaLaunchHostFunc(plain, append_one, &calls));
  SHOW(cudaStreamAddCallback(plain, append_two, &calls, 0));
  SHOW(cudaStreamAddCallback(plain, append_two, &calls, 1));
  SHOW(cudaStreamAddCallback(plain, nullptr, &calls, 0));
  SHOW(cudaStreamSynchronize(plain));
  VALUE(calls);
  puts(cudaGetErrorName(inside));
  SHOW(cudaStreamDestroy(plain));
  SHOW(cudaStreamDestroy(urgent));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));
}

void events() {
  cudaEvent_t start, stop, untimed;
  float ms = -1;
  SHOW(cudaEventCreate(nullptr));
  SHOW(cudaEventCreateWithFlags(&start, 64));
  SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
  SHOW(cudaEventCreate(&start));
  SHOW(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaStreamWaitEvent(0, start));
  SHOW(cudaEventRecord(start));
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  LAUNCH(add<<<64, 64>>>(0));
  SHOW(cudaEventRecordWithFlags(stop, 0, 8));
  SHOW(cudaEventRecordWithFlags(stop, 0, 0));
  SHOW(cudaEventRecord(untimed));
  SHOW(cudaEventSynchronize(untimed));
  SHOW(cudaEventQuery(stop));
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  VALUE(ms > 0);
  SHOW(cudaEventElapsedTime(&ms, stop, start));
  VALUE(ms < 0);
  SHOW(cudaEventElapsedTime(&ms, start, untimed));
  SHOW(cudaEventElapsedTime(nullptr, start, stop));
  SHOW(cudaEventElapsedTime(&ms, start, nullptr));
  SHOW(cudaStreamWaitEvent(0, start, 8));
  SHOW(cudaStreamWaitEvent(0, nullptr));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventQuery(nullptr));
  SHOW(cudaEventSynchronize(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaEventDestroy(start));
}

void printing() {
  cudaEvent_t event;
  void* p;
  int word = 0;
  cudaEventCreate(&event);
  cudaMalloc(&p, 4);
  say<<<1, 1>>>(1);
  puts("launched");
  SHOW(cudaDeviceSynchronize());
  say<<<1, 1>>>(2);
  SHOW(cudaStreamSynchronize(0));
  say<<<1, 1>>>(3);
  SHOW(cudaEventRecord(event));
  SHOW(cudaEventSynchronize(event));
  say<<<1, 1>>>(4);
  SHOW(cudaMemcpy(&word, p, 4, cudaMemcpyDeviceToHost));
  cudaDeviceSynchronize();
  say<<<1, 1>>>(5);
  SHOW(cudaMemset(p, 0, 4));
  SHOW(cudaFree(p));
  SHOW(cudaDeviceSynchronize());
  say<<<1, 1>>>(6);
  SHOW(cudaDeviceReset());
}

void threads() {
  cudaFree(&total);
  std::thread([] { SHOW(cudaPeekAtLastError()); }).join();
  SHOW(cudaDeviceSynchronize());
  std::thread workers[4];
  for (std::thread& worker : workers) {
    worker = std::thread([] {
      for (int i = 0; i < 10; ++i) {
        void* p;
        cudaMalloc(&p, 64);
        add<<<2, 32, 0, cudaStreamPerThread>>>(1);
        cudaFree(p);
      }
    });
  }
  for (std::thread& worker : workers) worker.join();
  VALUE(take_total());
}

int main() {
  launches();
  kernels();
  streams();
  events();
  threads();
  printing();
}
