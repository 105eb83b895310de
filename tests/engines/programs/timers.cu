// Times three launches of 2 ms each with CUDA events, and prints the milliseconds for the first and for all.
#include <cstdio>

__global__ void wait_ns(unsigned long long duration) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < duration);
}

int main() {
  cudaEvent_t start, first, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&first);
  cudaEventCreate(&stop);
  wait_ns<<<1, 1>>>(0);
  cudaEventRecord(start);
  for (int i = 0; i < 3; ++i) {
    wait_ns<<<1, 1>>>(2000000);
    if (i == 0) cudaEventRecord(first);
  }
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float one, all;
  cudaEventElapsedTime(&one, start, first);
  cudaEventElapsedTime(&all, start, stop);
  printf("%f %f\n", one, all);
}
