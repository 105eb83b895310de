// The CUDA driver, loaded at run time. The engine uses only this and never the runtime API, so that the program's
// own view of the runtime, such as its last error, stays as it was.
#pragma once

#include <cuda.h>

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace wg::engine::gpu {

struct DriverError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

#define WG_DRIVER_FUNCTIONS(X)                                \
  X(context_current, cuCtxGetCurrent)                         \
  X(context_device, cuCtxGetDevice)                           \
  X(context_limit, cuCtxGetLimit)                             \
  X(context_record, cuCtxRecordEvent)                         \
  X(context_set_limit, cuCtxSetLimit)                         \
  X(context_synchronize, cuCtxSynchronize)                    \
  X(copy, cuMemcpyAsync)                                      \
  X(copy_3d, cuMemcpy3DAsync)                                 \
  X(device_attribute, cuDeviceGetAttribute)                   \
  X(device_memory, cuDeviceTotalMem)                          \
  X(device_name, cuDeviceGetName)                             \
  X(error_string, cuGetErrorString)                           \
  X(event_create, cuEventCreate)                              \
  X(event_destroy, cuEventDestroy)                            \
  X(event_elapsed, cuEventElapsedTime)                        \
  X(event_record, cuEventRecord)                              \
  X(event_query, cuEventQuery)                                \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode) \
  X(fill, cuMemsetD8Async)                                    \
  X(function_attribute, cuFuncGetAttribute)                   \
  X(function_module, cuFuncGetModule)                         \
  X(function_name, cuFuncGetName)                             \
  X(function_set_attribute, cuFuncSetAttribute)               \
  X(graph_add_copy, cuGraphAddMemcpyNode)                     \
  X(graph_add_event_record, cuGraphAddEventRecordNode)        \
  X(graph_add_event_wait, cuGraphAddEventWaitNode)            \
  X(graph_add_fill, cuGraphAddMemsetNode)                     \
  X(graph_add_host_call, cuGraphAddHostNode)                  \
  X(graph_add_kernel, cuGraphAddKernelNode)                   \
  X(graph_clone, cuGraphClone)                                \
  X(graph_create, cuGraphCreate)                              \
  X(graph_destroy, cuGraphDestroy)                            \
  X(graph_edges, cuGraphGetEdges)                             \
  X(graph_exec_destroy, cuGraphExecDestroy)                   \
  X(graph_instantiate, cuGraphInstantiateWithFlags)           \
  X(graph_launch, cuGraphLaunch)                              \
  X(graph_nodes, cuGraphGetNodes)                             \
  X(kernel_function, cuKernelGetFunction)                     \
  X(kernel_set_attribute, cuKernelSetAttribute)               \
  X(launch, cuLaunchKernelEx)                                 \
  X(memory_allocate, cuMemAlloc)                              \
  X(memory_free, cuMemFree)                                   \
  X(memory_info, cuMemGetInfo)                                \
  X(memory_range, cuMemGetAddressRange)                       \
  X(module_function, cuModuleGetFunction)                     \
  X(module_global, cuModuleGetGlobal)                         \
  X(module_load, cuModuleLoadData)                            \
  X(module_unload, cuModuleUnload)                            \
  X(node_awaited_event, cuGraphEventWaitNodeGetEvent)         \
  X(node_child, cuGraphChildGraphNodeGetGraph)                \
  X(node_copy, cuGraphMemcpyNodeGetParams)                    \
  X(node_copy_attributes, cuGraphKernelNodeCopyAttributes)    \
  X(node_fill, cuGraphMemsetNodeGetParams)                    \
  X(node_host_call, cuGraphHostNodeGetParams)                 \
  X(node_in_clone, cuGraphNodeFindInClone)                    \
  X(node_kernel, cuGraphKernelNodeGetParams)                  \
  X(node_kernel_attribute, cuGraphKernelNodeGetAttribute)     \
  X(node_recorded_event, cuGraphEventRecordNodeGetEvent)      \
  X(node_type, cuGraphNodeGetType)                            \
  X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor)   \
  X(pointer_attribute, cuPointerGetAttribute)                 \
  X(stream_copy_attributes, cuStreamCopyAttributes)           \
  X(stream_create, cuStreamCreate)                            \
  X(stream_is_capturing, cuStreamIsCapturing)                 \
  X(stream_query, cuStreamQuery)                              \
  X(stream_synchronize, cuStreamSynchronize)                  \
  X(stream_wait, cuStreamWaitEvent)

struct Driver {
  /// Throws std::runtime_error if the driver is missing or too old.
  Driver();

  /// Throws DriverError.
  void check(CUresult result) const;

  void free_own(CUdeviceptr buffer) const;

  [[nodiscard]] CUdevice current_device() const;
  [[nodiscard]] int attribute(CUdevice device, CUdevice_attribute which) const;
  [[nodiscard]] int attribute(CUfunction function, CUfunction_attribute which) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is a name being declared.
#define WG_DECLARE(member, function) decltype(&function) member = nullptr;
  WG_DRIVER_FUNCTIONS(WG_DECLARE)
#undef WG_DECLARE

  /// The addresses of the engine's live buffers and control blocks. The driver knows them like any others, but a kernel
  /// that reaches one has run off its own memory.
  mutable std::set<CUdeviceptr> own_buffers;
  /// What waits to be used again, since the driver takes longer over a buffer or a stream than most replays do. They
  /// belong to the context of the latest replay. The buffers are by their size.
  mutable std::multimap<std::size_t, CUdeviceptr> spare_buffers;
  mutable std::vector<CUstream> spare_streams;
  /// Whether there is a BufferPool.
  mutable bool keeps_large_buffers = false;
};

}  // namespace wg::engine::gpu
