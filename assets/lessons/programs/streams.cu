// 32 MiB go through a kernel. The argument says how: pageable, pinned, streams, or racing, which is wrong on purpose.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

const int N = 8 << 20;

__global__ void polish(float* d) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float x = d[i];
  for (int k = 0; k < 64; ++k)
    x = 0.5f * x + 1;
  d[i] = x;
}

const auto TO_GPU = cudaMemcpyHostToDevice;
const auto TO_HOST = cudaMemcpyDeviceToHost;

void at_once(float* h, float* d) {
  size_t bytes = N * sizeof(float);
  cudaMemcpy(d, h, bytes, TO_GPU);
  polish<<<N / 256, 256>>>(d);
  cudaMemcpy(h, d, bytes, TO_HOST);
}

void in_parts(float* h, float* d,
              cudaStream_t* streams) {
  const int n = N / 4;
  size_t bytes = n * sizeof(float);
  for (int p = 0; p < 4; ++p) {
    cudaStream_t s = streams[p];
    cudaMemcpyAsync(d + p * n,
        h + p * n, bytes, TO_GPU, s);
    polish<<<n / 256, 256, 0, s>>>(
        d + p * n);
    cudaMemcpyAsync(h + p * n,
        d + p * n, bytes, TO_HOST, s);
  }
  cudaDeviceSynchronize();
}

void racing(float* h, float* d,
            cudaStream_t* s) {
  size_t bytes = N * sizeof(float);
  cudaMemcpyAsync(d, h, bytes,
      TO_GPU, s[0]);
  polish<<<N / 256, 256, 0, s[1]>>>(d);
  cudaMemcpy(h, d, bytes, TO_HOST);
}

int main(int argc, char** argv) {
  const std::string way = argc > 1 ? argv[1] : "pageable";
  cudaStream_t streams[4];
  for (cudaStream_t& s : streams) cudaStreamCreate(&s);
  std::vector<float> pageable(way == "pageable" ? N : 0);
  float *h = pageable.data(), *d;
  if (way != "pageable")
    cudaMallocHost(&h, N * sizeof(float));
  std::fill(h, h + N, 0.0f);
  cudaMalloc(&d, N * sizeof(float));
  // A kernel is loaded at its first use. That should not be in the middle of the work.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, polish);
  if (way == "streams") {
    in_parts(h, d, streams);
  } else if (way == "racing") {
    racing(h, d, streams);
  } else {
    at_once(h, d);
  }
  printf("last: %g\n", h[N - 1]);
}
