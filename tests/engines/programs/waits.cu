// Valid programs whose kernels or host functions wait for what the program does later; one for each word that it takes.
// Every wait gives up after some seconds, so that a failing test cannot hang the GPU. Then a 0 is printed.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cuda/atomic>
#include <string>
#include <thread>

__device__ __forceinline__ long long now() {
  long long ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

constexpr long long kPatience = 6'000'000'000;

__global__ void by_volatile(volatile int* flag, int* heard) {
  const long long end = now() + kPatience;
  while (*flag == 0 && now() < end) {}
  *heard = *flag;
}

__global__ void by_atomic(int* flag, int* heard) {
  const long long end = now() + kPatience;
  while (atomicAdd(flag, 0) == 0 && now() < end) __nanosleep(100);
  *heard = atomicExch(flag, 0);
}

__global__ void by_acquire(int* flag, int* heard) {
  const cuda::atomic_ref<int, cuda::thread_scope_system> word(*flag);
  const long long end = now() + kPatience;
  if (threadIdx.x == 0) {
    while (word.load(cuda::memory_order_acquire) == 0 && now() < end) {}
  }
  __syncthreads();
  *heard = word.load();
}

__global__ void by_fence(int* flag, int* heard) {
  const long long end = now() + kPatience;
  while (*flag == 0 && now() < end) __threadfence_system();
  *heard = *flag;
}

// It works all the while, in the array of its flag.
__global__ void with_heartbeat(int* flag, int* heard) {
  __shared__ int seen;
  const long long end = now() + kPatience;
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = now() < end ? *(volatile int*)flag : -1;
    atomicAdd(flag + 1, 1);
    __syncthreads();
  } while (seen == 0);
  *heard = max(seen, 0);
}

// It adds up what it is sent, and clears the word for the next. -1 ends it.
__global__ void serves(volatile int* flag, int* heard) {
  const long long end = now() + kPatience;
  for (int order; (order = *flag) != -1 && now() < end;) {
    if (order == 0) continue;
    *heard += order * order;
    *flag = 0;
  }
}

__global__ void set(int* flag, int value) { *flag = value; }
__global__ void add(int* value, int amount) { *value += amount; }

// These wait only for their own threads.
__global__ void locks(int* lock, volatile int* sum) {
  for (int turn = 0; turn < 20; ++turn) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *sum = *sum + 1;
    __threadfence();
    atomicExch(lock, 0);
  }
}

__global__ void slow_producer(volatile int* flag, int* heard) {
  if (blockIdx.x == 0) {
    while (*flag == 0) {}
    *heard = *flag;
  } else {
    for (const long long end = now() + 300'000'000; now() < end;) {}
    *flag = 7;
  }
}

__global__ void searches(volatile int* found, int* heard) {
  const long long end = now() + 500'000'000;
  for (unsigned key = 1; *found == 0; key = key * 1664525 + 1013904223) {
    if (key == 0 || now() > end) *found = *heard = 7;
  }
}

int main(int, char** argv) {
  const std::string how = argv[1];
  const std::string who = argv[2];
  // Loading a kernel at its first launch would wait for those that run.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, set);
  cudaFuncGetAttributes(&attributes, add);
  int *mapped, *flag, *heard;
  cudaHostAlloc(&mapped, 4 * sizeof(int), cudaHostAllocMapped);
  cudaMalloc(&flag, 2 * sizeof(int));
  cudaMalloc(&heard, sizeof(int));
  cudaMemset(flag, 0, 2 * sizeof(int));
  cudaMemset(heard, 0, sizeof(int));
  volatile int* host = mapped;
  host[0] = host[1] = host[2] = 0;
  host[3] = 7;
  if (who == "host" || who == "orders" || who == "queue") flag = mapped;
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaDeviceSynchronize();

  if (how == "volatile") by_volatile<<<1, 1, 0, first>>>(flag, heard);
  if (how == "atomic") by_atomic<<<1, 1, 0, first>>>(flag, heard);
  if (how == "acquire") by_acquire<<<2, 64, 0, first>>>(flag, heard);
  if (how == "fence") by_fence<<<1, 1, 0, first>>>(flag, heard);
  if (how == "heartbeat") with_heartbeat<<<1, 64, 0, first>>>(flag, heard);
  if (how == "serves") serves<<<1, 1, 0, first>>>(flag, heard);
  if (how == "locks") locks<<<16, 1, 0, first>>>(flag, heard);
  if (how == "producer") slow_producer<<<2, 1, 0, first>>>(flag, heard);
  if (how == "searches") searches<<<1, 1, 0, first>>>(flag, heard);
  static std::atomic<int> told;
  if (how == "function") {
    const auto wait = [](void* word) {
      for (int ms = 0; told == 0 && ms < 6000; ++ms) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      *static_cast<int*>(word) = told;
    };
    cudaLaunchHostFunc(first, wait, mapped + 2);
    cudaMemcpyAsync(heard, mapped + 2, sizeof(int), cudaMemcpyHostToDevice, first);
    add<<<1, 1, 0, first>>>(heard, 100);
    told = 7;
  }

  if (who == "host") *host = 7;
  // A GPU's atomic on the host's memory is not atomic for the host, so it may write back the 0 that it read before.
  while (who == "host" && how == "atomic" && cudaStreamQuery(first) == cudaErrorNotReady) *host = 7;
  if (who == "copy") cudaMemcpyAsync(flag, mapped + 3, sizeof(int), cudaMemcpyHostToDevice, second);
  if (who == "kernel") set<<<1, 1, 0, second>>>(flag, 7);
  if (who == "orders") {
    for (const int order : {1, 2, 3}) {
      *host = order;
      while (*host != 0 && cudaStreamQuery(first) == cudaErrorNotReady) {}
    }
    *host = -1;
  }
  if (who == "queue") {
    // All this must wait behind the kernel, in its stream and through an event in the other.
    cudaEvent_t done;
    cudaEventCreate(&done);
    add<<<1, 1, 0, first>>>(heard, 10);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    add<<<1, 1, 0, second>>>(heard, 100);
    cudaMemcpyAsync(mapped + 2, heard, sizeof(int), cudaMemcpyDeviceToHost, second);
    printf("%s ", cudaGetErrorName(cudaEventQuery(done)));
    *host = 7;
    cudaStreamSynchronize(second);
    printf("%d ", host[2]);
  }
  std::thread other;
  if (who == "thread") {
    other = std::thread([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      set<<<1, 1, 0, second>>>(flag, 7);
    });
  }

  int result = -1;
  cudaMemcpyAsync(&result, heard, sizeof(int), cudaMemcpyDeviceToHost, first);
  cudaDeviceSynchronize();
  if (other.joinable()) other.join();
  add<<<1, 1>>>(heard, 1);
  printf("%d %s\n", result, cudaGetErrorName(cudaGetLastError()));
}
