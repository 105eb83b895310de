// Stand-ins for the runtime's functions that capture, instantiate, change and launch graphs.
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::hook::api_call;
using wg::engine::hook::Hook;
using wg::engine::hook::with_hook;

void instantiated(Hook& hook, cudaGraphExec_t executable, cudaGraph_t graph, unsigned long long flags) {
  // What a kernel launches behind its own graph would run behind that kernel's node.
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
    hook.graphs().leave_all_alone("the program's kernels may launch graphs");
  if (!hook.sees_all_calls()) hook.graphs().leave_all_alone("the program has libraries that could change it unseen");
  hook.graphs().note_instantiated(executable, graph);
}

/// The driver knows a node's kernel by its symbol, which kernels of different modules can share.
wg::engine::gpu::KnownKernel identify(Hook& hook, wg::engine::gpu::LaunchRequest& request) {
  const char* symbol = "kernel loaded at run time";
  hook.engine().driver().function_name(&symbol, request.function);
  for (const auto& [host_function, kernel] : hook.registry().named(symbol)) {
    cudaFunction_t function = nullptr;
    const bool has_arguments =
        request.arguments != nullptr || (kernel.plan != nullptr && kernel.plan->parameters.empty());
    if (has_arguments && cudaGetFuncBySymbol(&function, host_function) == cudaSuccess && function == request.function &&
        WG_REAL(cudaGetKernel)(&request.kernel, host_function) == cudaSuccess) {
      return kernel;
    }
  }
  request.function = nullptr;
  return {.symbol = symbol};
}

template <class Real>
cudaError_t hold_graph(cudaGraphExec_t executable, cudaStream_t stream, Real real) {
  std::optional<cudaError_t> result;
  with_hook([&](Hook& hook) {
    // This also makes the context current. In a capture, or if it fails, the program's own call fails too.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &capture) != cudaSuccess || capture != cudaStreamCaptureStatusNone) return;
    result = cudaSuccess;
    hook.graphs().launch(
        executable, stream, [&](wg::engine::gpu::LaunchRequest& request) { return identify(hook, request); },
        [&] { result = real(); }, hook.start_timing(stream));
  });
  return result ? *result : real();
}

cudaError_t note_capture(cudaError_t result, int change) {
  // Ending a spoilt or unjoined capture fails, but ends it all the same.
  const bool ends_badly = result == cudaErrorStreamCaptureInvalidated || result == cudaErrorStreamCaptureUnjoined;
  if (result == cudaSuccess || (change < 0 && ends_badly)) {
    with_hook([&](Hook& hook) { hook.engine().note_capture(change); });
  }
  return result;
}

template <class Real>
cudaError_t capture(Real real, int change, const char* name = __builtin_FUNCTION()) {
  return api_call(name, [&] { return note_capture(real(), change); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {

WG_NOTED(cudaGraphInstantiate, (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags),
         (executable, graph, flags), instantiated(hook, *executable, graph, flags))
WG_NOTED(cudaGraphInstantiateWithFlags, (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags),
         (executable, graph, flags), instantiated(hook, *executable, graph, flags))
WG_NOTED(cudaGraphExecDestroy, (cudaGraphExec_t executable), (executable), hook.graphs().forget(executable))
WG_NOTED(cudaGraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result),
         (executable, graph, result), hook.graphs().note_updated(executable, graph))
WG_NOTED(cudaGraphExecKernelNodeSetParams,
         (cudaGraphExec_t executable, cudaGraphNode_t node, const cudaKernelNodeParams* kernel),
         (executable, node, kernel), hook.graphs().note_changed(executable, node, [&](cudaGraphNode_t own) {
           return cudaGraphKernelNodeSetParams(own, kernel) == cudaSuccess;
         }))

/// A change that is not followed.
#define WG_CHANGE(name, parameters, arguments)                                           \
  WG_NOTED(name, (cudaGraphExec_t executable, cudaGraphNode_t node, WG_LIST parameters), \
           (executable, node, WG_LIST arguments), hook.graphs().note_changed(executable, node))

WG_CHANGE(cudaGraphExecNodeSetParams, (cudaGraphNodeParams * any), (any))
WG_CHANGE(cudaGraphExecMemcpyNodeSetParams, (const cudaMemcpy3DParms* copy), (copy))
WG_CHANGE(cudaGraphExecMemcpyNodeSetParams1D, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
          (to, from, bytes, kind))
WG_CHANGE(cudaGraphExecMemcpyNodeSetParamsToSymbol,
          (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
          (symbol, from, bytes, offset, kind))
WG_CHANGE(cudaGraphExecMemcpyNodeSetParamsFromSymbol,
          (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
          (to, symbol, bytes, offset, kind))
WG_CHANGE(cudaGraphExecMemsetNodeSetParams, (const cudaMemsetParams* fill), (fill))
WG_CHANGE(cudaGraphExecHostNodeSetParams, (const cudaHostNodeParams* call), (call))
WG_CHANGE(cudaGraphExecChildGraphNodeSetParams, (cudaGraph_t child), (child))
WG_CHANGE(cudaGraphExecEventRecordNodeSetEvent, (cudaEvent_t event), (event))
WG_CHANGE(cudaGraphExecEventWaitNodeSetEvent, (cudaEvent_t event), (event))
WG_CHANGE(cudaGraphNodeSetEnabled, (unsigned int is_enabled), (is_enabled))

#define WG_GRAPH_FUNCTIONS(suffix, default_stream)                                                                    \
  WG_NOTED(cudaGraphInstantiateWithParams##suffix,                                                                    \
           (cudaGraphExec_t * executable, cudaGraph_t graph, cudaGraphInstantiateParams * settings),                  \
           (executable, graph, settings), instantiated(hook, *executable, graph, settings->flags))                    \
  cudaError_t cudaGraphLaunch##suffix(cudaGraphExec_t executable, cudaStream_t stream) {                              \
    const auto real = [&] { return WG_REAL(cudaGraphLaunch##suffix)(executable, stream); };                           \
    return api_call(__func__,                                                                                         \
                    [&] { return hold_graph(executable, stream != nullptr ? stream : default_stream, real); });       \
  }                                                                                                                   \
  cudaError_t cudaStreamBeginCapture##suffix(cudaStream_t stream, cudaStreamCaptureMode mode) {                       \
    return capture([&] { return WG_REAL(cudaStreamBeginCapture##suffix)(stream, mode); }, 1);                         \
  }                                                                                                                   \
  cudaError_t cudaStreamBeginCaptureToGraph##suffix(cudaStream_t stream, cudaGraph_t graph,                           \
                                                    const cudaGraphNode_t* nodes, const cudaGraphEdgeData* edges,     \
                                                    size_t count, cudaStreamCaptureMode mode) {                       \
    return capture(                                                                                                   \
        [&] { return WG_REAL(cudaStreamBeginCaptureToGraph##suffix)(stream, graph, nodes, edges, count, mode); }, 1); \
  }                                                                                                                   \
  cudaError_t cudaStreamEndCapture##suffix(cudaStream_t stream, cudaGraph_t* graph) {                                 \
    return capture([&] { return WG_REAL(cudaStreamEndCapture##suffix)(stream, graph); }, -1);                         \
  }

WG_GRAPH_FUNCTIONS(, CU_STREAM_LEGACY)
WG_GRAPH_FUNCTIONS(_ptsz, CU_STREAM_PER_THREAD)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
