// Prints what calls to the runtime give.
#pragma once

#include <cstdio>

/// Also takes the thread's last error, and prints it where it is not the call's own result.
inline void show(const char* call, cudaError_t result) {
  const cudaError_t last = cudaGetLastError();
  printf("%s: %s", call, cudaGetErrorName(result));
  if (last != result) printf(", last error %s", cudaGetErrorName(last));
  printf("\n");
}

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) show(#__VA_ARGS__, ((__VA_ARGS__), cudaPeekAtLastError()))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
