// What has no recorded output from a GPU: managed memory, and stale handles, which a real runtime may crash on.
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

__managed__ int scale = 3;
__managed__ int results[4];

__global__ void multiply(int* p) { results[threadIdx.x] = p[threadIdx.x] *= scale; }
__global__ void say(int number) { printf("kernel %d\n", number); }

int launch_inside() {
  say<<<1, 1>>>(1);
  return 2;
}

struct Farewell {
  ~Farewell() { say<<<1, 1>>>(3); }
} farewell;

int main() {
  int* p;
  cudaMallocManaged(&p, 4 * sizeof(int));
  for (int i = 0; i < 4; ++i) p[i] = i + scale;
  scale = 10;
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  const cudaMemLocation no_gpu{cudaMemLocationTypeDevice, 1};
  SHOW(cudaMemAdvise(p, 16, cudaMemAdviseSetPreferredLocation, gpu));
  SHOW(cudaMemPrefetchAsync(p, 16, gpu, 0));
  SHOW(cudaMemPrefetchAsync(p, 17, gpu, 0));
  SHOW(cudaMemPrefetchAsync(p, 16, no_gpu, 0));
  multiply<<<1, 4>>>(p);
  cudaDeviceSynchronize();
  int copied = 0;
  SHOW(cudaMemcpyFromSymbol(&copied, results, 4, 8));
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, p);
  printf("%d %d %d %d\n", p[3], results[1], copied, attributes.type == cudaMemoryTypeManaged);
  SHOW(cudaFree(results));
  SHOW(cudaFree(p));

  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaStreamDestroy(stream);
  LAUNCH(say<<<1, 1, 0, stream>>>(0));
  cudaDeviceReset();
  SHOW(cudaEventRecord(event));

  fflush(stdout);
  if (fork() == 0) _exit(cudaFree(nullptr));
  int status = 0;
  wait(&status);
  printf("child: %s\n", cudaGetErrorName(cudaError_t(WEXITSTATUS(status))));
  say<<<1, 1>>>(launch_inside());
}
