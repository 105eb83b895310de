// Launches that cannot be replayed or fully counted, and must work all the same.
#include <cuda_pipeline.h>

#include <cstdio>

__global__ void bump(int* values) { values[threadIdx.x] += 1; }
__global__ void allocate(int** place) { *(*place = new int) = 40; }
__global__ void use_heap(int** place, int* values) { values[0] = ++**place; }

__global__ void copy_async(int* values) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(tile + threadIdx.x, values + threadIdx.x, sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  values[threadIdx.x] += tile[0];
}

void show(const char* label, const int* values) {
  int first;
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  printf("%s %d\n", label, first);
}

int main() {
  int* values;
  int** place;
  cudaMalloc(&values, 32 * sizeof(int));
  cudaMalloc(&place, sizeof(int*));
  cudaMemset(values, 0, 32 * sizeof(int));

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  bump<<<1, 32, 0, stream>>>(values);
  bump<<<1, 32, 0, stream>>>(values);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagDeviceLaunch);
  cudaGraphLaunch(executable, stream);
  show("graph", values);

  copy_async<<<1, 32>>>(values);
  show("async", values);

  allocate<<<1, 1>>>(place);
  use_heap<<<1, 1>>>(place, values);
  show("heap", values);
}
