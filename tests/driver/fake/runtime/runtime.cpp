// A thin CUDA runtime over the driver's public functions, with only what the scenarios and the hook call. The real one
// needs tables of the driver's that are not documented. Handles and error codes are the driver's.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <map>
#include <utility>

namespace {

/// Like the real runtime, this is not linked with the driver, or the hook would expect calls that it cannot see.
void* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return dlsym(driver, name);
}

#define WG_TEXT(function) #function
#define WG_DRIVER(function) reinterpret_cast<decltype(&(function))>(driver_function(WG_TEXT(function)))
/// Calls the driver with the context current, and keeps its error.
#define WG_CALL(function, ...) (make_current(), noted(WG_DRIVER(function)(__VA_ARGS__)))

struct Wrapper {
  int magic;
  int version;
  const void* image;
};

struct Symbol {
  const Wrapper* wrapper;
  const char* name;
};

/// Static constructors register, so this is made on first use.
struct Registry {
  std::map<const void*, Symbol> symbols;
  std::map<const Wrapper*, CUmodule> modules;
};

Registry& registry() {
  static Registry process_registry;
  return process_registry;
}

thread_local cudaError_t last_error = cudaSuccess;
thread_local cudaLaunchConfig_t pushed_configuration;

cudaError_t noted(CUresult result) {
  if (result != CUDA_SUCCESS) last_error = static_cast<cudaError_t>(result);
  return static_cast<cudaError_t>(result);
}

void make_current() {
  thread_local CUcontext context = nullptr;
  if (context != nullptr) return;
  WG_DRIVER(cuInit)(0);
  WG_DRIVER(cuDevicePrimaryCtxRetain)(&context, 0);
  WG_DRIVER(cuCtxSetCurrent)(context);
}

CUmodule module_of(const Symbol& symbol) {
  CUmodule& module = registry().modules[symbol.wrapper];
  if (module == nullptr) WG_CALL(cuModuleLoadData, &module, symbol.wrapper->image);
  return module;
}

cudaError_t find_function(CUfunction* function, const void* host_function) {
  const Symbol& symbol = registry().symbols.at(host_function);
  return WG_CALL(cuModuleGetFunction, function, module_of(symbol), symbol.name);
}

CUdeviceptr variable_address(const void* host_variable) {
  const Symbol& symbol = registry().symbols.at(host_variable);
  CUdeviceptr address = 0;
  WG_CALL(cuModuleGetGlobal, &address, nullptr, module_of(symbol), symbol.name);
  return address;
}

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

cudaError_t then_wait(cudaError_t result) {
  return result != cudaSuccess ? result : WG_CALL(cuStreamSynchronize, nullptr);
}

CUDA_KERNEL_NODE_PARAMS for_driver(const cudaKernelNodeParams& kernel) {
  CUfunction function = nullptr;
  find_function(&function, kernel.func);
  return {function,          kernel.gridDim.x,  kernel.gridDim.y,      kernel.gridDim.z,   kernel.blockDim.x,
          kernel.blockDim.y, kernel.blockDim.z, kernel.sharedMemBytes, kernel.kernelParams};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, clang-diagnostic-reserved-identifier, bugprone-macro-parentheses)
#define WG_FORWARD(name, parameters, ...) \
  cudaError_t name parameters { return WG_CALL(__VA_ARGS__); }

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) { return static_cast<void**>(wrapper); }
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }

void __cudaRegisterFunction(void** handle, const char* host_function, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  registry().symbols[host_function] = {reinterpret_cast<const Wrapper*>(handle), name};
}

void __cudaRegisterVar(void** handle, char* host_variable, char*, const char* name, int, size_t, int, int) {
  registry().symbols[host_variable] = {reinterpret_cast<const Wrapper*>(handle), name};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  pushed_configuration = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  *grid = pushed_configuration.gridDim;
  *block = pushed_configuration.blockDim;
  *shared_bytes = pushed_configuration.dynamicSmemBytes;
  *stream = pushed_configuration.stream;
  return cudaSuccess;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* host_function) {
  return find_function(function, host_function);
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  return find_function(reinterpret_cast<CUfunction*>(kernel), host_function);
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  return find_function(reinterpret_cast<CUfunction*>(kernel), host_function);
}

WG_FORWARD(__cudaLaunchKernel,
           (cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, cudaStream_t stream),
           cuLaunchKernel, reinterpret_cast<CUfunction>(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z,
           shared_bytes, stream, arguments, nullptr)

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* host_function, void** arguments) {
  const CUlaunchConfig converted{config->gridDim.x,
                                 config->gridDim.y,
                                 config->gridDim.z,
                                 config->blockDim.x,
                                 config->blockDim.y,
                                 config->blockDim.z,
                                 static_cast<unsigned>(config->dynamicSmemBytes),
                                 config->stream,
                                 reinterpret_cast<CUlaunchAttribute*>(config->attrs),
                                 config->numAttrs};
  CUfunction function = nullptr;
  find_function(&function, host_function);
  return WG_CALL(cuLaunchKernelEx, &converted, function, arguments, nullptr);
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  const char* text = nullptr;
  WG_DRIVER(cuGetErrorString)(static_cast<CUresult>(error), &text);
  return text;
}

WG_FORWARD(cudaGetDevice, (int* device), cuCtxGetDevice, device)
WG_FORWARD(cudaDeviceReset, (), cuDevicePrimaryCtxReset, 0)
WG_FORWARD(cudaDeviceSynchronize, (), cuCtxSynchronize)

WG_FORWARD(cudaMalloc, (void** pointer, size_t bytes), cuMemAlloc, reinterpret_cast<CUdeviceptr*>(pointer), bytes)
WG_FORWARD(cudaFree, (void* pointer), cuMemFree, address_of(pointer))
WG_FORWARD(cudaHostAlloc, (void** pointer, size_t bytes, unsigned), cuMemAllocHost, pointer, bytes)
WG_FORWARD(cudaFreeHost, (void* pointer), cuMemFreeHost, pointer)
WG_FORWARD(cudaMemsetAsync, (void* to, int value, size_t bytes, cudaStream_t stream), cuMemsetD8Async, address_of(to),
           value, bytes, stream)
WG_FORWARD(cudaMemset, (void* to, int value, size_t bytes), cuMemsetD8Async, address_of(to), value, bytes, nullptr)
WG_FORWARD(cudaMemcpyAsync, (void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream),
           cuMemcpyAsync, address_of(to), address_of(from), bytes, stream)

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  return then_wait(WG_CALL(cuMemcpyAsync, address_of(to), address_of(from), bytes, nullptr));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind) {
  return then_wait(WG_CALL(cuMemcpyAsync, variable_address(symbol) + offset, address_of(from), bytes, nullptr));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind) {
  return then_wait(WG_CALL(cuMemcpyAsync, address_of(to), variable_address(symbol) + offset, bytes, nullptr));
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc*, size_t width, size_t height,
                            unsigned flags) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{width, height, 0, CU_AD_FORMAT_SIGNED_INT32, 1, flags};
  return WG_CALL(cuArray3DCreate, reinterpret_cast<CUarray*>(array), &shape);
}

WG_FORWARD(cudaFreeArray, (cudaArray_t array), cuArrayDestroy, reinterpret_cast<CUarray>(array))
WG_FORWARD(cudaCreateSurfaceObject, (cudaSurfaceObject_t * surface, const cudaResourceDesc* resource),
           cuSurfObjectCreate, surface, reinterpret_cast<const CUDA_RESOURCE_DESC*>(resource))

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t, size_t, const void* from, size_t, size_t bytes, size_t rows,
                                cudaMemcpyKind) {
  const CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = from,
                           .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                           .dstArray = reinterpret_cast<CUarray>(to),
                           .WidthInBytes = bytes,
                           .Height = rows,
                           .Depth = 1};
  return then_wait(WG_CALL(cuMemcpy3DAsync, &copy, nullptr));
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t, cudaArray_const_t from, size_t, size_t, size_t bytes, size_t rows,
                                  cudaMemcpyKind) {
  const CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                           .srcArray = reinterpret_cast<CUarray>(const_cast<cudaArray_t>(from)),
                           .dstMemoryType = CU_MEMORYTYPE_HOST,
                           .dstHost = to,
                           .WidthInBytes = bytes,
                           .Height = rows,
                           .Depth = 1};
  return then_wait(WG_CALL(cuMemcpy3DAsync, &copy, nullptr));
}

WG_FORWARD(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags), cuStreamCreate, stream, flags)
WG_FORWARD(cudaStreamDestroy, (cudaStream_t stream), cuStreamDestroy, stream)
WG_FORWARD(cudaStreamSynchronize, (cudaStream_t stream), cuStreamSynchronize, stream)
WG_FORWARD(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void* data), cuLaunchHostFunc, stream,
           function, data)
WG_FORWARD(cudaStreamIsCapturing, (cudaStream_t stream, cudaStreamCaptureStatus* status), cuStreamIsCapturing, stream,
           reinterpret_cast<CUstreamCaptureStatus*>(status))
WG_FORWARD(cudaStreamBeginCapture, (cudaStream_t stream, cudaStreamCaptureMode mode), cuStreamBeginCapture, stream,
           static_cast<CUstreamCaptureMode>(mode))
WG_FORWARD(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t* graph), cuStreamEndCapture, stream, graph)

WG_FORWARD(cudaEventCreate, (cudaEvent_t * event), cuEventCreate, event, 0)
WG_FORWARD(cudaEventDestroy, (cudaEvent_t event), cuEventDestroy, event)
WG_FORWARD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), cuEventRecord, event, stream)
WG_FORWARD(cudaEventSynchronize, (cudaEvent_t event), cuEventSynchronize, event)
WG_FORWARD(cudaEventElapsedTime, (float* ms, cudaEvent_t start, cudaEvent_t end), cuEventElapsedTime, ms, start, end)

WG_FORWARD(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags), cuGraphCreate, graph, flags)
WG_FORWARD(cudaGraphDestroy, (cudaGraph_t graph), cuGraphDestroy, graph)
WG_FORWARD(cudaGraphAddEmptyNode,
           (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count), cuGraphAddEmptyNode,
           node, graph, after, count)
WG_FORWARD(cudaGraphAddChildGraphNode,
           (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count, cudaGraph_t child),
           cuGraphAddChildGraphNode, node, graph, after, count, child)
WG_FORWARD(cudaGraphAddEventRecordNode,
           (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count, cudaEvent_t event),
           cuGraphAddEventRecordNode, node, graph, after, count, event)
WG_FORWARD(cudaGraphAddDependencies,
           (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, const cudaGraphEdgeData*,
            size_t count),
           cuGraphAddDependencies, graph, from, to, nullptr, count)
WG_FORWARD(cudaGraphInstantiate, (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags),
           cuGraphInstantiateWithFlags, executable, graph, flags)
WG_FORWARD(cudaGraphExecDestroy, (cudaGraphExec_t executable), cuGraphExecDestroy, executable)
WG_FORWARD(cudaGraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result),
           cuGraphExecUpdate, executable, graph, reinterpret_cast<CUgraphExecUpdateResultInfo*>(result))
WG_FORWARD(cudaGraphNodeSetEnabled, (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled),
           cuGraphNodeSetEnabled, executable, node, is_enabled)
WG_FORWARD(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream), cuGraphLaunch, executable, stream)

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* kernel) {
  const CUDA_KERNEL_NODE_PARAMS converted = for_driver(*kernel);
  return WG_CALL(cuGraphAddKernelNode, node, graph, after, count, &converted);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* kernel) {
  const CUDA_KERNEL_NODE_PARAMS converted = for_driver(*kernel);
  return WG_CALL(cuGraphKernelNodeSetParams, node, &converted);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel) {
  const CUDA_KERNEL_NODE_PARAMS converted = for_driver(*kernel);
  return WG_CALL(cuGraphExecKernelNodeSetParams, executable, node, &converted);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, clang-diagnostic-reserved-identifier, bugprone-macro-parentheses)
