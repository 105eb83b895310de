// Four streams each copy a part in, work on it and copy it out. Prints how long that took by its own clock, in us.
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void work(float* part, int rounds) {
  float x = part[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < rounds; ++i) x = 0.5f * x + 1;
  part[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

int main(int, char** argv) {
  const size_t count = atoi(argv[1]), bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, 4 * bytes);
  cudaMalloc(&device, 4 * bytes);
  for (size_t i = 0; i < 4 * count; ++i) host[i] = 6;
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  // The kernel is loaded before the clock starts.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, work);

  nvtxRangePushA("all parts");
  const auto start = std::chrono::steady_clock::now();
  for (int part = 0; part < 4; ++part) {
    cudaMemcpyAsync(device + part * count, host + part * count, bytes, cudaMemcpyHostToDevice, streams[part]);
    work<<<count / 256, 256, 0, streams[part]>>>(device + part * count, atoi(argv[2]));
    cudaMemcpyAsync(host + part * count, device + part * count, bytes, cudaMemcpyDeviceToHost, streams[part]);
  }
  cudaDeviceSynchronize();
  printf("%f\n", std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  nvtxRangePop();
}
