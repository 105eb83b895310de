// CUDA graphs: captured, built by hand, changed, and of a kind that cannot be taken apart.
#include <cooperative_groups.h>

#include <cstdio>
#include <thread>

constexpr int kBytes = 64 * sizeof(int);

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void twice(int* values) { values[threadIdx.x] *= 2; }
__global__ void last(int* values) { values[threadIdx.x] -= 1; }
__global__ void idle() {}

__global__ void together(int* values) {
  const int other = values[32 * (1 - blockIdx.x) + threadIdx.x];
  cooperative_groups::this_grid().sync();
  values[32 * blockIdx.x + threadIdx.x] += other;
}

int* values;
int* pinned;
cudaStream_t stream;

void launch(const char* label, cudaGraphExec_t executable) {
  const cudaError_t result = cudaGraphLaunch(executable, stream);
  int ends[64];
  cudaMemcpy(ends, values, kBytes, cudaMemcpyDeviceToHost);
  printf("%s %d %d %d\n", label, ends[0], ends[63], result + cudaGetLastError());
}

template <class Work>
cudaGraph_t captured(Work work) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

cudaGraphExec_t instance_of(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  return executable;
}

void forks() {
  cudaStream_t side;
  cudaEvent_t forked, joined;
  cudaStreamCreate(&side);
  cudaEventCreate(&forked);
  cudaEventCreate(&joined);
  const cudaGraph_t graph = captured([&] {
    cudaMemsetAsync(values, 0, kBytes, stream);
    add<<<1, 64, 0, stream>>>(values, 5);
    cudaEventRecord(forked, stream);
    cudaStreamWaitEvent(side, forked);
    twice<<<1, 32, 0, stream>>>(values);
    twice<<<1, 32, 0, side>>>(values + 32);
    cudaEventRecord(joined, side);
    cudaStreamWaitEvent(stream, joined);
    cudaMemcpyAsync(pinned, values, kBytes, cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, [](void*) { pinned[0] += 100; }, nullptr);
    cudaEventRecordWithFlags(forked, stream, cudaEventRecordExternal);
    cudaMemcpyAsync(values, pinned, kBytes, cudaMemcpyHostToDevice, stream);
  });
  const cudaGraphExec_t executable = instance_of(graph);
  cudaGraphDestroy(graph);
  std::thread([&] { launch("forks", executable); }).join();
  cudaGraphExecDestroy(executable);
}

// The nodes are added against their order.
void by_hand() {
  int amount = 1;
  void* arguments[] = {&values, &amount};
  cudaKernelNodeParams kernel{(void*)last, 1, 64, 0, arguments};
  cudaGraph_t graph;
  cudaGraphNode_t nodes[4];
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&nodes[3], graph, nullptr, 0, &kernel);
  cudaGraphAddChildGraphNode(&nodes[2], graph, nullptr, 0, captured([] { twice<<<1, 64, 0, stream>>>(values); }));
  cudaGraphAddEmptyNode(&nodes[1], graph, nullptr, 0);
  kernel.func = (void*)add;
  cudaGraphAddKernelNode(&nodes[0], graph, nullptr, 0, &kernel);
  cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 3);
  const cudaGraphExec_t executable = instance_of(graph);
  launch("by hand", executable);
  amount = 1000;
  cudaGraphExecKernelNodeSetParams(executable, nodes[0], &kernel);
  launch("changed", executable);
  cudaGraphNodeSetEnabled(executable, nodes[0], 0);
  launch("disabled", executable);
}

int main() {
  cudaMalloc(&values, kBytes);
  cudaMallocHost(&pinned, kBytes);
  cudaStreamCreate(&stream);
  forks();
  by_hand();

  const cudaGraphExec_t executable = instance_of(captured([] { add<<<1, 64, 0, stream>>>(values, 1); }));
  cudaGraphExecUpdateResultInfo update;
  cudaGraphExecUpdate(executable, captured([] { add<<<1, 32, 0, stream>>>(values, 9); }), &update);
  launch("updated", executable);

  launch("together", instance_of(captured([] {
           void* arguments[] = {&values};
           cudaLaunchCooperativeKernel((void*)together, 2, 32, arguments, 0, stream);
           idle<<<1, 1, 0, stream>>>();
         })));
  // A graph's first launch must not spoil a capture that is open in another stream.
  const cudaGraphExec_t fresh = instance_of(captured([] { add<<<1, 64, 0, stream>>>(values, 0); }));
  cudaStream_t other;
  cudaStreamCreate(&other);
  cudaGraphDestroy(captured([&] { cudaGraphLaunch(fresh, other); }));

  launch("allocates", instance_of(captured([] {
           int* scratch;
           cudaMallocAsync(&scratch, kBytes, stream);
           last<<<1, 64, 0, stream>>>(values);
           cudaFreeAsync(scratch, stream);
         })));
}
