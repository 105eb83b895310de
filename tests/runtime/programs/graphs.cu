// Graphs, captured and built by hand, used well and badly.
#include <vector>

#include "show.h"

int* numbers;
int* pinned;
__device__ int variable[2];

/// The order of the calls shows in the digits.
__global__ void append(int* to, int digit) { to[threadIdx.x] = 10 * to[threadIdx.x] + digit; }
__global__ void gather(int* p) { p[0] = p[1] + p[2]; }
void count_call(void* calls) { ++*static_cast<int*>(calls); }

void show_numbers() {
  int values[4];
  cudaDeviceSynchronize();
  cudaMemcpy(values, numbers, sizeof values, cudaMemcpyDeviceToHost);
  printf("numbers: %d %d %d %d\n", values[0], values[1], values[2], values[3]);
  cudaMemset(numbers, 0, sizeof values);
  cudaDeviceSynchronize();
}

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph) {
  size_t count = 0;
  cudaGraphGetNodes(graph, nullptr, &count);
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) cudaGraphGetNodes(graph, nodes.data(), &count);
  return nodes;
}

void describe(cudaGraph_t graph) {
  size_t edges = 0, roots = 0;
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  printf("%zu edges, %zu roots; type, before, after:", edges, roots);
  for (cudaGraphNode_t node : nodes_of(graph)) {
    cudaGraphNodeType type;
    size_t before = 0, after = 0;
    cudaGraphNodeGetType(node, &type);
    cudaGraphNodeGetDependencies(node, nullptr, nullptr, &before);
    cudaGraphNodeGetDependentNodes(node, nullptr, nullptr, &after);
    printf(" %d,%zu,%zu", type, before, after);
  }
  printf("\n");
}

int status_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess ? status : -int(cudaGetLastError());
}

cudaStream_t first, second;
cudaEvent_t forked, joined;

cudaGraph_t diamond(int digit, int* calls) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(numbers, 0, 16, first);
  cudaMemcpyAsync(numbers + 1, pinned, 8, cudaMemcpyHostToDevice, first);
  cudaEventRecord(forked, first);
  cudaStreamWaitEvent(second, forked);
  append<<<1, 1, 0, first>>>(numbers + 1, digit);
  append<<<1, 1, 0, second>>>(numbers + 2, digit + 1);
  cudaEventRecord(joined, second);
  cudaStreamWaitEvent(first, joined);
  gather<<<1, 1, 0, first>>>(numbers);
  cudaMemcpyAsync(pinned + 2, numbers, 4, cudaMemcpyDeviceToHost, first);
  cudaLaunchHostFunc(first, count_call, calls);
  VALUE(status_of(second));
  SHOW(cudaStreamEndCapture(first, &graph));
  VALUE(status_of(second));
  return graph;
}

void captured() {
  int calls = 0;
  cudaGraph_t graph = diamond(1, &calls);
  describe(graph);
  show_numbers();
  cudaGraphExec_t executable;
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphDestroy(graph));
  for (int round = 1; round < 3; ++round) {
    pinned[0] = round;
    pinned[1] = 3 * round;
    SHOW(cudaGraphLaunch(executable, round == 1 ? second : nullptr));
    show_numbers();
    printf("%d after %d calls\n", pinned[2], calls);
  }
  cudaGraphExecUpdateResultInfo result;
  SHOW(cudaGraphExecUpdate(executable, diamond(7, &calls), &result));
  VALUE(result.result);
  SHOW(cudaGraphUpload(executable, first));
  cudaGraphLaunch(executable, first);
  show_numbers();
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphExecUpdate(executable, graph, &result));
  VALUE(result.result);
  SHOW(cudaGraphExecDestroy(executable));

  // An event that is recorded for the world outside is a node.
  cudaStreamBeginCapture(first, cudaStreamCaptureModeThreadLocal);
  int* scratch = nullptr;
  SHOW(cudaMallocAsync(&scratch, 4, first));
  cudaMemsetAsync(scratch, 1, 4, first);
  cudaMemcpyAsync(numbers, scratch, 4, cudaMemcpyDeviceToDevice, first);
  SHOW(cudaFreeAsync(scratch, first));
  SHOW(cudaEventRecordWithFlags(joined, first, cudaEventRecordExternal));
  cudaStreamCaptureStatus status;
  size_t count = 0;
  SHOW(cudaStreamGetCaptureInfo(first, &status, nullptr, nullptr, nullptr, nullptr, nullptr));
  const cudaGraphNode_t* last = nullptr;
  SHOW(cudaStreamGetCaptureInfo(first, &status, nullptr, &graph, &last, nullptr, &count));
  VALUE(count);
  cudaStreamEndCapture(first, &graph);
  describe(graph);
  cudaGraphInstantiate(&executable, graph);
  for (int round = 0; round < 2; ++round) SHOW(cudaGraphLaunch(executable, first));
  SHOW(cudaEventSynchronize(joined));
  show_numbers();
}

#define IN_CAPTURE(mode, ...)                               \
  {                                                         \
    cudaGraph_t graph = nullptr;                            \
    cudaStreamBeginCapture(first, cudaStreamCaptureMode##mode); \
    append<<<1, 1, 0, first>>>(numbers, 1);                 \
    SHOW(__VA_ARGS__);                                      \
    const int status = status_of(first);                    \
    const cudaError_t next = cudaMemsetAsync(numbers, 0, 4, first); \
    const cudaError_t end = cudaStreamEndCapture(first, &graph); \
    printf("  " #mode ": status %d, then %s, %s, graph %d\n", status, cudaGetErrorName(next), cudaGetErrorName(end), graph != nullptr); \
    cudaGetLastError();                                     \
  }

void bad_captures() {
  cudaGraph_t none;
  void* more;
  cudaEvent_t outside;
  cudaEventCreate(&outside);
  cudaEventRecord(outside, second);
  cudaGraphExec_t empty;
  cudaGraphCreate(&none, 0);
  cudaGraphInstantiate(&empty, none);
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(first, &none));
  IN_CAPTURE(Global, cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  IN_CAPTURE(Global, cudaStreamSynchronize(first));
  IN_CAPTURE(Global, cudaStreamQuery(first));
  IN_CAPTURE(Global, cudaStreamSynchronize(second));
  IN_CAPTURE(Relaxed, cudaStreamSynchronize(second));
  IN_CAPTURE(Global, cudaDeviceSynchronize());
  IN_CAPTURE(Relaxed, cudaDeviceSynchronize());
  IN_CAPTURE(Global, cudaMalloc(&more, 4));
  IN_CAPTURE(Relaxed, cudaMalloc(&more, 4));
  IN_CAPTURE(Global, cudaFree(more));
  IN_CAPTURE(Global, cudaMallocHost(&more, 4));
  IN_CAPTURE(Global, cudaMemcpy(numbers, pinned, 4, cudaMemcpyHostToDevice));
  IN_CAPTURE(Global, cudaMemset(numbers, 0, 4));
  IN_CAPTURE(Global, (append<<<1, 1>>>(numbers, 1), cudaPeekAtLastError()));
  IN_CAPTURE(Global, (append<<<1, 1, 0, second>>>(numbers + 1, 1), cudaPeekAtLastError()));
  IN_CAPTURE(Global, (append<<<1, 2048, 0, first>>>(numbers, 1), cudaPeekAtLastError()));
  IN_CAPTURE(Global, cudaMemcpyAsync(numbers, pinned, 4000, cudaMemcpyHostToDevice, first));
  IN_CAPTURE(Global, cudaStreamWaitEvent(first, outside));
  IN_CAPTURE(Global, cudaEventSynchronize(outside));
  IN_CAPTURE(Global, (cudaEventRecord(forked, first), cudaEventSynchronize(forked)));
  IN_CAPTURE(Global, (cudaEventRecord(forked, first), cudaEventQuery(forked)));
  SHOW(cudaEventQuery(forked));
  SHOW(cudaStreamWaitEvent(second, forked));
  IN_CAPTURE(Global, (cudaEventRecord(forked, first), cudaStreamWaitEvent(second, forked)));
  IN_CAPTURE(Global, (cudaEventRecord(forked, first), cudaStreamWaitEvent(second, forked), cudaMemsetAsync(numbers, 0, 4, second)));
  IN_CAPTURE(Global, (cudaEventRecord(forked, first), cudaStreamWaitEvent(second, forked), cudaStreamEndCapture(second, &none)));
  IN_CAPTURE(Global, cudaStreamAddCallback(first, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  IN_CAPTURE(Global, cudaGraphLaunch(empty, first));
  IN_CAPTURE(Global, cudaError_t(status_of(nullptr) < 0));
  float ms;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaEventRecord(forked, first);
  cudaStreamEndCapture(first, &none);
  SHOW(cudaEventElapsedTime(&ms, outside, forked));
  SHOW(cudaEventSynchronize(forked));
  show_numbers();
}

void by_hand() {
  cudaGraph_t graph, inner, copy;
  cudaGraphNode_t fill, early, late, nothing, child, fetch, other;
  SHOW(cudaGraphCreate(&graph, 1));
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&inner, 0);
  int digit = 1;
  void* arguments[] = {&numbers, &digit};
  cudaKernelNodeParams kernel{(void*)append, 1, 2, 0, arguments};
  cudaMemsetParams pattern{numbers, 0, 5, 4, 3, 1};
  SHOW(cudaGraphAddKernelNode(&late, graph, nullptr, 0, &kernel));
  SHOW(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  digit = 2;
  SHOW(cudaGraphAddKernelNode(&early, graph, &fill, 1, &kernel));
  SHOW(cudaGraphAddEmptyNode(&nothing, graph, &early, 1));
  SHOW(cudaGraphAddDependencies(graph, &nothing, &late, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &nothing, &late, nullptr, 1));
  digit = 3;
  cudaGraphAddKernelNode(&other, inner, nullptr, 0, &kernel);
  SHOW(cudaGraphAddEmptyNode(&child, graph, &other, 1));
  SHOW(cudaGraphAddChildGraphNode(&child, graph, &late, 1, inner));
  SHOW(cudaGraphAddMemcpyNodeToSymbol(&fetch, graph, &child, 1, variable, numbers, 4, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaGraphAddMemcpyNodeFromSymbol(&fetch, graph, &fetch, 1, pinned, variable, 4, 4, cudaMemcpyDeviceToHost));
  kernel.blockDim = 2048;
  SHOW(cudaGraphAddKernelNode(&other, graph, nullptr, 0, &kernel));
  pattern.elementSize = 3;
  SHOW(cudaGraphAddMemsetNode(&other, graph, nullptr, 0, &pattern));
  SHOW(cudaGraphAddMemcpyNode1D(&other, graph, nullptr, 0, numbers, pinned, 4000, cudaMemcpyHostToDevice));
  describe(graph);
  cudaGraphExec_t executable;
  SHOW(cudaGraphInstantiate(&executable, graph));
  cudaGraphLaunch(executable, first);
  show_numbers();
  VALUE(pinned[0]);

  cudaKernelNodeParams told;
  SHOW(cudaGraphKernelNodeGetParams(early, &told));
  printf("%d %u %d\n", told.func == (void*)append, told.blockDim.x, *(int*)told.kernelParams[1]);
  SHOW(cudaGraphKernelNodeGetParams(fill, &told));
  kernel.blockDim = 4;
  digit = 9;
  SHOW(cudaGraphKernelNodeSetParams(late, &kernel));
  digit = 8;
  SHOW(cudaGraphExecKernelNodeSetParams(executable, early, &kernel));
  SHOW(cudaGraphExecKernelNodeSetParams(executable, fill, &kernel));
  pattern = {numbers, 0, 0x102, 2, 2, 1};
  SHOW(cudaGraphExecMemsetNodeSetParams(executable, fill, &pattern));
  cudaGraphLaunch(executable, first);
  show_numbers();
  SHOW(cudaGraphNodeSetEnabled(executable, early, 0));
  SHOW(cudaGraphNodeSetEnabled(executable, nothing, 0));
  cudaGraphLaunch(executable, first);
  show_numbers();

  SHOW(cudaGraphClone(&copy, graph));
  SHOW(cudaGraphNodeFindInClone(&other, child, copy));
  SHOW(cudaGraphDestroyNode(other));
  describe(copy);
  SHOW(cudaGraphRemoveDependencies(graph, &fill, &late, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &late, &fill, nullptr, 1));
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphRemoveDependencies(graph, &late, &fill, nullptr, 1));
  cudaGraphNodeParams any{cudaGraphNodeTypeKernel};
  any.kernel = {(void*)append, 1, 1, 0, arguments};
  SHOW(cudaGraphAddNode(&other, graph, &fetch, nullptr, 1, &any));
  SHOW(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  cudaGraphLaunch(executable, first);
  show_numbers();
  SHOW(cudaGraphLaunch(nullptr, first));
}

int main() {
  cudaMalloc(&numbers, 16);
  cudaMemset(numbers, 0, 16);
  cudaMallocHost(&pinned, 16);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&forked);
  cudaEventCreate(&joined);
  captured();
  bad_captures();
  by_hand();
}
