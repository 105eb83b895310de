// Launches a kernel of its own, then opens the library that argv[1] names and has that launch one, then its own again.
#include <dlfcn.h>

#include <cstdio>

__global__ void number(int* values) { values[threadIdx.x] = threadIdx.x; }

int main(int, char** argv) {
  int *values, last;
  cudaMalloc(&values, 64 * sizeof(int));
  number<<<1, 64>>>(values);
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr) return puts(dlerror());
  reinterpret_cast<void (*)(int*)>(dlsym(library, "triple_all"))(values);
  number<<<1, 32>>>(values);
  cudaMemcpy(&last, values + 63, sizeof last, cudaMemcpyDeviceToHost);
  printf("%d\n", last);
}
