// All that the tests run on the fake driver, as one program, so that it is built once. The first argument names a
// scenario, and the second is a number for it. It is an ordinary CUDA program, and frees all that it makes.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "kernels.cuh"

namespace {

constexpr int kCount = 128;
constexpr size_t kBytes = kCount * sizeof(int);

/// Such as "12x100 1x28", for a hundred twelves and then 28 ones.
void print_runs(const int* values, int count) {
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && values[end] == values[first]) ++end;
    printf("%s%dx%d", first > 0 ? " " : "", values[first], end - first);
  }
  puts("");
}

void print_error(const char* what, cudaError_t error) { printf("%s %d\n", what, error); }

/// Ints on the device, which start as ones.
struct Ints {
  explicit Ints(int length = kCount) : count(length), host(new int[length]) {
    for (int i = 0; i < count; ++i) host[i] = 1;
    cudaMalloc(&device, count * sizeof(int));
    upload();
  }
  ~Ints() {
    cudaFree(device);
    delete[] host;
  }

  void upload() const { cudaMemcpy(device, host, count * sizeof(int), cudaMemcpyHostToDevice); }
  void print() const {
    const cudaError_t error = cudaMemcpy(host, device, count * sizeof(int), cudaMemcpyDeviceToHost);
    error == cudaSuccess ? print_runs(host, count) : print_error("copy", error);
  }

  int count;
  int* host;
  int* device = nullptr;
};

struct Stream {
  explicit Stream(unsigned flags = cudaStreamNonBlocking) { cudaStreamCreateWithFlags(&handle, flags); }
  ~Stream() { cudaStreamDestroy(handle); }
  cudaStream_t handle = nullptr;
};

struct Event {
  Event() { cudaEventCreate(&handle); }
  ~Event() { cudaEventDestroy(handle); }

  void print_ms_since(const Event& start) const {
    float ms = -1;
    cudaEventSynchronize(handle);
    cudaEventElapsedTime(&ms, start.handle, handle);
    printf("%.3f ms\n", ms);
  }

  cudaEvent_t handle = nullptr;
};

// ---- Memory ----

/// `length` ints, of which 100 get a digit.
void once(int length) {
  const Ints data(length);
  append<<<2, 64>>>(data.device, 100, 2);
  data.print();
}

void starting_with(int first) {
  const Ints data;
  data.host[0] = first;
  data.upload();
  append<<<2, 64>>>(data.device, 100, 2);
  data.print();
}

void twice(int) {
  const Ints data;
  append<<<2, 64>>>(data.device, 100, 2);
  append<<<2, 64>>>(data.device, 100, 3);
  data.print();
}

void often(int launches) {
  for (int launch = 0; launch < launches; ++launch) {
    const Ints data;
    append<<<1, 32>>>(data.device, 32, 2);
  }
}

void queued(int) {
  const Ints data;
  const Ints copy;
  const Stream stream;
  append<<<2, 64, 0, stream.handle>>>(data.device, kCount, 2);
  cudaMemcpyAsync(copy.device, data.device, kBytes, cudaMemcpyDeviceToDevice, stream.handle);
  append<<<2, 64, 0, stream.handle>>>(copy.device, kCount, 3);
  cudaStreamSynchronize(stream.handle);
  data.print();
  copy.print();
}

void variable(int) {
  int value = 1;
  cudaMemcpyToSymbol(digits, &value, sizeof value);
  append_to_variable<<<1, 1>>>(2);
  append_to_variable<<<1, 1>>>(3);
  cudaMemcpyFromSymbol(&value, digits, sizeof value);
  print_runs(&value, 1);
}

void pinned(int) {
  const Ints direct(32);
  const Ints table(2);
  int* far = nullptr;
  cudaHostAlloc(&far, 32 * sizeof(int), cudaHostAllocMapped);
  for (int i = 0; i < 32; ++i) far[i] = 5;
  cudaMemcpy(table.device, &far, sizeof far, cudaMemcpyHostToDevice);
  append_through<<<1, 32>>>(direct.device, reinterpret_cast<int**>(table.device), 2);
  direct.print();
  print_runs(far, 32);
  cudaFreeHost(far);
}

void surface(int) {
  const Ints ones(32);
  constexpr size_t kRow = 32 * sizeof(int);
  const cudaChannelFormatDesc texel{32, 0, 0, 0, cudaChannelFormatKindSigned};
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaArray_t& array = resource.res.array.array;
  cudaMallocArray(&array, &texel, 32, 0, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(array, 0, 0, ones.host, kRow, kRow, 1, cudaMemcpyHostToDevice);
  cudaSurfaceObject_t object = 0;
  cudaCreateSurfaceObject(&object, &resource);
  append_to_surface<<<1, 32>>>(object, 2);
  cudaMemcpy2DFromArray(ones.host, kRow, array, 0, 0, kRow, 1, cudaMemcpyDeviceToHost);
  print_runs(ones.host, 32);
  cudaFreeArray(array);
}

void reset(int) {
  once(kCount);
  cudaDeviceReset();
  once(kCount);
}

// ---- What the probes report ----

/// Each input is its own index.
void strided(int stride) {
  const Ints in(kCount * stride);
  const Ints out;
  for (int i = 0; i < in.count; ++i) in.host[i] = i;
  in.upload();
  gather<<<2, 64>>>(in.device, out.device, stride);
}

void half_written(int) {
  int* in = nullptr;
  cudaMalloc(&in, kBytes);
  cudaMemset(in, 0, kBytes / 2);
  const Ints out;
  gather<<<2, 64>>>(in, out.device, 1);
  cudaFree(in);
}

void numbered(int blocks) {
  const Ints out(blocks * 64);
  number<<<blocks, 64>>>(out.device);
  cudaMemcpy(out.host, out.device, out.count * sizeof(int), cudaMemcpyDeviceToHost);
  printf("last %d\n", out.host[out.count - 1]);
}

void barrier_in(int block) {
  const Ints out(8 * 64);
  meet<<<8, 64>>>(out.device, block);
}

void repeated(int turns) {
  const Ints out(2);
  repeat<<<1, 2>>>(out.device, turns);
  out.print();
}

// ---- The program's own calls ----

void timed(int) {
  const Ints data;
  const Event start, middle, end, later;
  cudaEventRecord(start.handle);
  append<<<2, 64>>>(data.device, 100, 2);
  cudaEventRecord(middle.handle);
  append<<<2, 64>>>(data.device, 100, 3);
  append<<<2, 64>>>(data.device, 100, 4);
  cudaEventRecord(end.handle);
  cudaEventRecord(later.handle);
  middle.print_ms_since(start);
  end.print_ms_since(middle);
  end.print_ms_since(start);
  later.print_ms_since(end);
}

void host_calls(int) {
  int values[kCount] = {};
  int *first = nullptr, *second = nullptr;
  cudaMalloc(&first, 512);
  cudaMalloc(&second, 256);
  cudaMemcpy(first, values, 400, cudaMemcpyHostToDevice);
  cudaMemset(second + 3, 0, 200);
  append<<<1, 32>>>(first, 32, 2);
  cudaMemcpy(second + 1, first + 2, 100, cudaMemcpyDefault);
  cudaMemcpy(values, second + 5, 40, cudaMemcpyDefault);
  cudaMemcpyToSymbol(digits, values, sizeof(int));
  cudaFree(first);
  cudaFree(second);
}

void errors(int) {
  const Ints data;
  void* huge = nullptr;
  print_error("malloc", cudaMalloc(&huge, size_t{1} << 50));
  append<<<2, 64>>>(data.device, 100, 2);
  print_error("kept", cudaGetLastError());
  append<<<2, 64>>>(data.device, 100, 3);
  print_error("launch", cudaGetLastError());
  const Event never;
  float ms = 0;
  print_error("elapsed", cudaEventElapsedTime(&ms, never.handle, never.handle));
  data.print();
}

void shaped(int threads) {
  const Ints data;
  append<<<1, threads>>>(data.device, 100, 2);
  print_error("launch", cudaGetLastError());
  append<<<1, 32, 64 << 10>>>(data.device, 100, 3);
  print_error("shared", cudaGetLastError());
  data.print();
}

// ---- Graphs ----

/// The parameters of a node that appends a digit.
struct Append {
  Append(const Ints& ints, int appended) : data(ints.device), digit(appended) {}

  int* data;
  int count = kCount;
  int digit;
  void* arguments[3] = {&data, &count, &digit};
  cudaKernelNodeParams node{reinterpret_cast<void*>(append), dim3(2), dim3(64), 0, arguments};
};

struct Graph {
  Graph() { cudaGraphCreate(&handle, 0); }
  explicit Graph(const Stream& capturing) { cudaStreamEndCapture(capturing.handle, &handle); }
  ~Graph() {
    if (executable != nullptr) cudaGraphExecDestroy(executable);
    cudaGraphDestroy(handle);
  }

  cudaGraphNode_t add(const Append& kernel) const {
    cudaGraphNode_t node = nullptr;
    cudaGraphAddKernelNode(&node, handle, nullptr, 0, &kernel.node);
    return node;
  }
  void order(cudaGraphNode_t first, cudaGraphNode_t second) const {
    cudaGraphAddDependencies(handle, &first, &second, nullptr, 1);
  }
  void launch() {
    if (executable == nullptr) cudaGraphInstantiate(&executable, handle, 0);
    const Stream stream;
    cudaGraphLaunch(executable, stream.handle);
    cudaStreamSynchronize(stream.handle);
  }

  cudaGraph_t handle = nullptr;
  cudaGraphExec_t executable = nullptr;
};

/// The nodes are added against their order, which is 2, an empty one, a child graph of 3 and 4, and 5.
void nested_graph(int) {
  const Ints data;
  Graph graph, child;
  const cudaGraphNode_t four = child.add({data, 4});
  child.order(child.add({data, 3}), four);
  const cudaGraphNode_t five = graph.add({data, 5});
  cudaGraphNode_t middle = nullptr, empty = nullptr;
  cudaGraphAddChildGraphNode(&middle, graph.handle, nullptr, 0, child.handle);
  cudaGraphAddEmptyNode(&empty, graph.handle, nullptr, 0);
  const cudaGraphNode_t two = graph.add({data, 2});
  graph.order(two, five);
  graph.order(two, empty);
  graph.order(empty, middle);
  graph.order(middle, five);
  graph.launch();
  data.print();
}

void changed_graph(int) {
  const Ints data;
  Graph graph, other;
  const cudaGraphNode_t node = graph.add({data, 2});
  graph.launch();
  const Append three(data, 3), unseen(data, 9);
  cudaGraphExecKernelNodeSetParams(graph.executable, node, &three.node);
  cudaGraphKernelNodeSetParams(node, &unseen.node);
  graph.launch();
  other.add({data, 4});
  cudaGraphExecUpdateResultInfo result;
  cudaGraphExecUpdate(graph.executable, other.handle, &result);
  graph.launch();
  data.print();
}

void disabled_node(int) {
  const Ints data;
  Graph graph;
  const cudaGraphNode_t two = graph.add({data, 2});
  graph.order(two, graph.add({data, 3}));
  graph.launch();
  cudaGraphNodeSetEnabled(graph.executable, two, 0);
  graph.launch();
  // An update does not enable it again.
  cudaGraphExecUpdateResultInfo result;
  cudaGraphExecUpdate(graph.executable, graph.handle, &result);
  graph.launch();
  data.print();
}

void captured(int) {
  const Ints data;
  const Stream stream(cudaStreamDefault);
  int* result = nullptr;
  cudaHostAlloc(&result, kBytes, 0);
  cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(data.device, 0, kBytes / 2, stream.handle);
  append<<<2, 64, 0, stream.handle>>>(data.device, kCount, 2);
  cudaMemcpyAsync(result, data.device, kBytes, cudaMemcpyDeviceToHost, stream.handle);
  cudaLaunchHostFunc(stream.handle, [](void* values) { print_runs(static_cast<int*>(values), kCount); }, result);
  Graph graph(stream);
  graph.launch();
  graph.launch();
  cudaFreeHost(result);
}

void beside_capture(int) {
  const Ints data;
  const Stream capturing, other;
  cudaStreamBeginCapture(capturing.handle, cudaStreamCaptureModeGlobal);
  append<<<2, 64, 0, capturing.handle>>>(data.device, kCount, 3);
  append<<<2, 64, 0, other.handle>>>(data.device, kCount, 2);
  Graph graph(capturing);
  cudaStreamSynchronize(other.handle);
  graph.launch();
  data.print();
}

void timed_graph(int) {
  const Ints data;
  const Event start, end;
  Graph graph;
  cudaGraphNode_t first = nullptr, last = nullptr;
  cudaGraphAddEventRecordNode(&first, graph.handle, nullptr, 0, start.handle);
  const cudaGraphNode_t kernel = graph.add({data, 2});
  graph.order(first, kernel);
  cudaGraphAddEventRecordNode(&last, graph.handle, &kernel, 1, end.handle);
  graph.launch();
  end.print_ms_since(start);
}

/// One attribute bears on how the kernel runs, and the other ties it to the launch before.
void with_attributes(int in_graph) {
  const Ints data;
  const Stream stream;
  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeCooperative},
                                       {cudaLaunchAttributeProgrammaticStreamSerialization}};
  attributes[0].val.cooperative = attributes[1].val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(2), dim3(64), 0, stream.handle, attributes, 2};
  if (in_graph) cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal);
  cudaLaunchKernelEx(&config, append, data.device, kCount, 2);
  if (in_graph) Graph(stream).launch();
  cudaStreamSynchronize(stream.handle);
  data.print();
}

// ---- What the fake driver must notice ----

void misuse(int) {
  int values[kCount + 1] = {};
  int* data = nullptr;
  cudaMalloc(&data, kBytes);
  print_error("overrun", cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice));
  cudaFree(data);
  print_error("stale", cudaMemset(data, 0, kBytes));
  print_error("twice", cudaFree(data));

  const Stream stream;
  cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal);
  print_error("malloc", cudaMalloc(&data, kBytes));
  cudaGraph_t graph = nullptr;
  print_error("capture", cudaStreamEndCapture(stream.handle, &graph));
  once(kCount);
}

void leak(int) {
  void* data = nullptr;
  cudaMalloc(&data, 3 << 20);
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
}

void no_wait(int) {
  const Ints data;
  const Stream stream;
  cudaMemsetAsync(data.device, 0, kBytes, stream.handle);
  data.print();
  cudaStreamSynchronize(stream.handle);
  data.print();
}

}  // namespace

int main(int, char** arguments) {
#define SCENARIO(name) \
  {                    \
    #name, name        \
  }
  const struct {
    const char* name;
    void (*run)(int);
  } scenarios[] = {SCENARIO(once),
                   SCENARIO(starting_with),
                   SCENARIO(twice),
                   SCENARIO(often),
                   SCENARIO(queued),
                   SCENARIO(variable),
                   SCENARIO(pinned),
                   SCENARIO(surface),
                   SCENARIO(reset),
                   SCENARIO(strided),
                   SCENARIO(half_written),
                   SCENARIO(numbered),
                   SCENARIO(barrier_in),
                   SCENARIO(repeated),
                   SCENARIO(timed),
                   SCENARIO(host_calls),
                   SCENARIO(errors),
                   SCENARIO(shaped),
                   SCENARIO(nested_graph),
                   SCENARIO(changed_graph),
                   SCENARIO(disabled_node),
                   SCENARIO(captured),
                   SCENARIO(beside_capture),
                   SCENARIO(timed_graph),
                   SCENARIO(with_attributes),
                   SCENARIO(misuse),
                   SCENARIO(leak),
                   SCENARIO(no_wait)};
  for (const auto& scenario : scenarios) {
    if (strcmp(scenario.name, arguments[1]) != 0) continue;
    scenario.run(atoi(arguments[2]));
    return 0;
  }
  return 2;
}
