// The runtime's functions that add nodes to graphs, and tell or change what they do.
#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"
#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/cpu/runtime/transfers.h"

namespace wg::engine::cpu {
namespace {

/// Each takes a node's parameters in their older or their newer type.
KernelWork node_kernel(Runtime& runtime, const auto& given) {
  if (given.extra != nullptr) refuse("The program", "a kernel node whose arguments are in `extra`");
  const dim3 grid = given.gridDim;
  const dim3 block = given.blockDim;
  KernelWork work =
      kernel_work(runtime, given.func, {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, given.sharedMemBytes},
                  given.kernelParams);
  // A cluster's size can only be set afterwards.
  if (!work.kernel->facts->needs_cluster && !runtime.fits(work))
    fail(cudaErrorInvalidValue, "The GPU cannot launch this kernel with such a grid, block and shared memory.");
  return work;
}

TransferWork node_fill(Runtime& runtime, const auto& given) {
  const std::uint32_t bytes = given.elementSize;
  require((bytes == 1 || bytes == 2 || bytes == 4) && address_of(given.dst) % bytes == 0);
  return fill_work(runtime, {given.dst, given.pitch}, static_cast<int>(given.value),
                   {checked_size(given.width, bytes), given.height, 1}, bytes);
}

MemoryWork node_allocation(Runtime& runtime, auto& given) {
  require(given.poolProps.location.type == cudaMemLocationTypeDevice);
  require_device(given.poolProps.location.id);
  const MemoryWork work = allocation_work(runtime, given.bytesize);
  given.dptr = pointer_to(*work.base);
  return work;
}

EventWork node_event(Runtime& runtime, cudaEvent_t event, bool waits) {
  runtime.context().events.at(event);
  return {event, waits};
}

Work node_work(Runtime& runtime, cudaGraphNodeParams& given) {
  switch (given.type) {
    case cudaGraphNodeTypeKernel:
      return node_kernel(runtime, given.kernel);
    case cudaGraphNodeTypeMemcpy:
      return copy_3d_work(runtime, &given.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return node_fill(runtime, given.memset);
    case cudaGraphNodeTypeHost:
      return host_work({given.host.fn, given.host.userData});
    case cudaGraphNodeTypeGraph:
      return ChildGraphWork{given.graph.graph};
    case cudaGraphNodeTypeEmpty:
      return EmptyWork{};
    case cudaGraphNodeTypeWaitEvent:
      return node_event(runtime, given.eventWait.event, true);
    case cudaGraphNodeTypeEventRecord:
      return node_event(runtime, given.eventRecord.event, false);
    case cudaGraphNodeTypeMemAlloc:
      return node_allocation(runtime, given.alloc);
    case cudaGraphNodeTypeMemFree:
      return freeing_work(runtime, given.free.dptr);
    case cudaGraphNodeTypeConditional:
      refuse("The program", "a conditional node");
    default:
      throw CallFailure(cudaErrorInvalidValue);
  }
}

using MakeWork = std::function<Work(Runtime&)>;

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* follows, size_t count,
                     const MakeWork& make, FunctionName function = {}) {
  const auto add = [&](Runtime& runtime) {
    require(node != nullptr && (follows != nullptr || count == 0));
    *node = runtime.context().graphs.add_node(graph, {follows, count}, make(runtime));
  };
  return serve(Needs::Context, add, function);
}

/// Changes the executable graph's copy of the node, or with none the node itself.
cudaError_t set_node(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t node, const MakeWork& make,
                     FunctionName function = {}) {
  const auto set = [&](Runtime& runtime) {
    Graphs& graphs = runtime.context().graphs;
    cudaGraphNode_t own = executable ? graphs.copy_in(*executable, node) : node;
    Work work = make(runtime);
    // Its attributes stay.
    const auto* earlier = std::get_if<KernelWork>(&graphs.node(own).work);
    if (auto* kernel = std::get_if<KernelWork>(&work); kernel != nullptr && earlier != nullptr) {
      kernel->shape.cluster = earlier->shape.cluster;
      kernel->is_cooperative = earlier->is_cooperative;
      kernel->carveout_percent = earlier->carveout_percent;
    }
    graphs.replace(own, std::move(work));
  };
  return serve(Needs::Context, set, function);
}

/// Calls `use` with the node's work, which must be of that type.
template <class Kind, class Use>
cudaError_t with_node(cudaGraphNode_t node, cudaGraphNodeType type, const Use& use, FunctionName function = {}) {
  const auto find = [&](Runtime& runtime) {
    Work& work = runtime.context().graphs.node(node).work;
    require(type_of(work) == type && std::holds_alternative<Kind>(work));
    use(std::get<Kind>(work));
  };
  return serve(Needs::Context, find, function);
}

cudaPitchedPtr pitched_of(const Rows& rows, const cudaExtent& extent) {
  const size_t pitch = std::max(rows.row_pitch, extent.width);
  return {pointer_to(rows.address), pitch, extent.width,
          std::max(rows.slice_pitch / std::max<size_t>(pitch, 1), extent.height)};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_SPREAD(...) __VA_ARGS__

/// `work` may use `runtime`.
#define WG_ADD(name, parameters, work)                                                                     \
  cudaError_t name(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* follows, size_t count, \
                   WG_SPREAD parameters) {                                                                 \
    return add_node(node, graph, follows, count, [&]([[maybe_unused]] Runtime& runtime) { return work; }); \
  }
#define WG_SET_IN_EXECUTABLE(name, parameters, work)                                                        \
  cudaError_t cudaGraphExec##name(cudaGraphExec_t executable, cudaGraphNode_t node, WG_SPREAD parameters) { \
    return set_node(executable, node, [&]([[maybe_unused]] Runtime& runtime) { return work; });             \
  }
#define WG_SET(name, parameters, work)                                                            \
  WG_SET_IN_EXECUTABLE(name, parameters, work)                                                    \
  cudaError_t cudaGraph##name(cudaGraphNode_t node, WG_SPREAD parameters) {                       \
    return set_node(std::nullopt, node, [&]([[maybe_unused]] Runtime& runtime) { return work; }); \
  }
#define WG_NODE(kind, setter, form, parameters, work)      \
  WG_ADD(cudaGraphAdd##kind##Node##form, parameters, work) \
  WG_SET(kind##Node##setter##form, parameters, work)

extern "C" {

WG_NODE(Kernel, SetParams, , (const cudaKernelNodeParams* given), node_kernel(runtime, required(given)))
WG_NODE(Memcpy, SetParams, , (const cudaMemcpy3DParms* given), copy_3d_work(runtime, given))
WG_NODE(Memcpy, SetParams, 1D, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_1d_work(runtime, to, from, bytes, kind))
WG_NODE(Memcpy, SetParams, ToSymbol,
        (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        to_symbol_work(runtime, symbol, from, bytes, offset, kind))
WG_NODE(Memcpy, SetParams, FromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        from_symbol_work(runtime, to, symbol, bytes, offset, kind))
WG_NODE(Memset, SetParams, , (const cudaMemsetParams* given), node_fill(runtime, required(given)))
WG_NODE(Host, SetParams, , (const cudaHostNodeParams* given), host_work(required(given)))
WG_NODE(EventRecord, SetEvent, , (cudaEvent_t event), node_event(runtime, event, false))
WG_NODE(EventWait, SetEvent, , (cudaEvent_t event), node_event(runtime, event, true))
WG_ADD(cudaGraphAddChildGraphNode, (cudaGraph_t child), ChildGraphWork{child})
WG_SET_IN_EXECUTABLE(ChildGraphNodeSetParams, (cudaGraph_t child), ChildGraphWork{child})
WG_ADD(cudaGraphAddMemAllocNode, (cudaMemAllocNodeParams * given), node_allocation(runtime, required(given)))
WG_ADD(cudaGraphAddMemFreeNode, (void* pointer), freeing_work(runtime, pointer))
WG_SET(NodeSetParams, (cudaGraphNodeParams * given), node_work(runtime, required(given)))

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* follows,
                                  size_t count) {
  return add_node(node, graph, follows, count, [](Runtime&) { return EmptyWork{}; });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* follows,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* given) {
  return add_node(node, graph, follows, count, [&](Runtime& runtime) { return node_work(runtime, required(given)); });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue* value) {
  return with_node<KernelWork>(node, cudaGraphNodeTypeKernel,
                               [&](KernelWork& work) { apply({.id = id, .val = required(value)}, work); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* told) {
  return with_node<KernelWork>(node, cudaGraphNodeTypeKernel, [&](const KernelWork& work) {
    const Dim3 grid = work.shape.grid;
    const Dim3 block = work.shape.block;
    required(told) = {const_cast<void*>(work.function),
                      {grid.x, grid.y, grid.z},
                      {block.x, block.y, block.z},
                      static_cast<unsigned>(work.shape.dynamic_shared_bytes),
                      work.arguments->list()};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* told) {
  return with_node<TransferWork>(node, cudaGraphNodeTypeMemcpy, [&](const TransferWork& work) {
    const Transfer& copy = work.transfer;
    required(told) = {.srcPtr = pitched_of(copy.from, copy.extent),
                      .dstPtr = pitched_of(copy.to, copy.extent),
                      .extent = copy.extent,
                      .kind = copy.kind};
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* told) {
  return with_node<TransferWork>(node, cudaGraphNodeTypeMemset, [&](const TransferWork& work) {
    const Transfer& fill = work.transfer;
    required(told) = {pointer_to(fill.to.address),
                      fill.to.row_pitch,
                      work.pattern,
                      work.pattern_bytes,
                      fill.extent.width / work.pattern_bytes,
                      fill.extent.height};
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* told) {
  return with_node<HostWork>(node, cudaGraphNodeTypeHost, [&](const HostWork& work) { required(told) = work.given; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return with_node<ChildGraphWork>(node, cudaGraphNodeTypeGraph,
                                   [&](const ChildGraphWork& work) { required(graph) = work.graph; });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return with_node<EventWork>(node, cudaGraphNodeTypeEventRecord,
                              [&](const EventWork& work) { required(event) = work.event; });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return with_node<EventWork>(node, cudaGraphNodeTypeWaitEvent,
                              [&](const EventWork& work) { required(event) = work.event; });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
