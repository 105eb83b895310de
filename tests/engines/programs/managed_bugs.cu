// Faulty host code that uses managed memory while a kernel may be at it.
#include <cstring>

#include "bugs.h"

__global__ void twice(const float* in, float* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

float* managed() {
  float* values;
  cudaMallocManaged(&values, 512 * sizeof(float));
  for (int i = 0; i < 512; ++i) values[i] = i;
  return values;
}

template <bool kTwin>
void read_without_waiting() {
  float *in = managed(), *out = managed();
  twice<<<1, 256>>>(in, out);  // bug
  if (kTwin) cudaDeviceSynchronize();
  printf("%g\n", out[9]);  // bug
}

template <bool kTwin>
void input_changed_too_early() {
  float *in = managed(), *out = managed();
  twice<<<1, 256>>>(in, out);  // bug
  in[kTwin ? 256 : 255] = in[0];  // bug
}

template <bool kTwin>
void saved_without_waiting() {
  float *in = managed(), *out = managed();
  FILE* file = tmpfile();
  twice<<<1, 256>>>(in, out);  // bug
  const size_t saved = fwrite(kTwin ? in : out, sizeof(float), 512, file);  // bug
  printf("%zu\n", saved);
}

int main(int argc, char** argv) {
  return run_bug({HOST_BUG(read_without_waiting), HOST_BUG(input_changed_too_early), HOST_BUG(saved_without_waiting)},
                 argc, argv);
}
