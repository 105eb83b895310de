// The fake driver's functions for graphs.
#include <cuda.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "tests/driver/fake/graphs.h"
#include "tests/driver/fake/operations.h"

using namespace wg::test::fake;

namespace {

CUgraphNode add_node(Gpu& gpu, CUgraph graph, const CUgraphNode* after, std::size_t count, Operation operation) {
  check_operation(gpu, operation);
  std::vector<CUgraphNode>& nodes = gpu.graphs[graph].nodes;
  return nodes.emplace_back(gpu.nodes.add({std::move(operation), {after, after + count}}));
}

Operation& operation_of(Node& node, CUgraphNodeType type) {
  require(node.operation.type == type, "a node of another type");
  return node.operation;
}

KernelCall& kernel_of(Node& node) { return operation_of(node, CU_GRAPH_NODE_TYPE_KERNEL).kernel; }

void set_kernel(Gpu& gpu, Node& node, const CUDA_KERNEL_NODE_PARAMS& kernel) {
  Operation changed = kernel_operation(gpu, kernel);
  changed.kernel.attributes = kernel_of(node).attributes;
  check_operation(gpu, changed);
  node.operation = std::move(changed);
}

/// With no array, it only counts. Entries beyond the list are cleared.
void list_nodes(std::vector<CUgraphNode> list, CUgraphNode* array, std::size_t room, std::size_t* count) {
  *count = array != nullptr ? std::min(room, list.size()) : list.size();
  if (array == nullptr) return;
  list.resize(room);
  std::ranges::copy(list, array);
}

}  // namespace

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) { WG_SERVE(Context, *graph = gpu.graphs.add({})); }

CUresult cuGraphClone(CUgraph* clone, CUgraph graph) { WG_SERVE(Context, *clone = clone_graph(gpu, graph)); }

CUresult cuGraphDestroy(CUgraph graph) { WG_SERVE(Context, destroy_graph(gpu, graph)); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WG_PARAMETERS(...) __VA_OPT__(, ) __VA_ARGS__
#define WG_ADD_NODE(function, parameters, ...)                                  \
  CUresult function(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, \
                    size_t count WG_PARAMETERS parameters) {                    \
    WG_SERVE(Context, *node = add_node(gpu, graph, after, count, __VA_ARGS__)); \
  }
#define WG_READ_NODE(function, Value, type, field)                         \
  CUresult function(CUgraphNode node, Value* value) {                      \
    WG_SERVE(Context, *value = operation_of(gpu.nodes[node], type).field); \
  }
// NOLINTEND(bugprone-macro-parentheses)

WG_ADD_NODE(cuGraphAddEmptyNode, (), {})
WG_ADD_NODE(cuGraphAddKernelNode, (const CUDA_KERNEL_NODE_PARAMS* kernel), kernel_operation(gpu, *kernel))
WG_ADD_NODE(cuGraphAddMemcpyNode, (const CUDA_MEMCPY3D* copy, CUcontext /*context*/),
            {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .copy = *copy})
WG_ADD_NODE(cuGraphAddMemsetNode, (const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext /*context*/),
            {.type = CU_GRAPH_NODE_TYPE_MEMSET, .fill = *fill})
WG_ADD_NODE(cuGraphAddHostNode, (const CUDA_HOST_NODE_PARAMS* call),
            {.type = CU_GRAPH_NODE_TYPE_HOST, .host_call = *call})
WG_ADD_NODE(cuGraphAddEventRecordNode, (CUevent event), {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = event})
WG_ADD_NODE(cuGraphAddEventWaitNode, (CUevent event), {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .event = event})
WG_ADD_NODE(cuGraphAddChildGraphNode, (CUgraph child),
            {.type = CU_GRAPH_NODE_TYPE_GRAPH, .child = clone_graph(gpu, child)})

WG_READ_NODE(cuGraphMemcpyNodeGetParams, CUDA_MEMCPY3D, CU_GRAPH_NODE_TYPE_MEMCPY, copy)
WG_READ_NODE(cuGraphMemsetNodeGetParams, CUDA_MEMSET_NODE_PARAMS, CU_GRAPH_NODE_TYPE_MEMSET, fill)
WG_READ_NODE(cuGraphHostNodeGetParams, CUDA_HOST_NODE_PARAMS, CU_GRAPH_NODE_TYPE_HOST, host_call)
WG_READ_NODE(cuGraphEventRecordNodeGetEvent, CUevent, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event)
WG_READ_NODE(cuGraphEventWaitNodeGetEvent, CUevent, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event)
WG_READ_NODE(cuGraphChildGraphNodeGetGraph, CUgraph, CU_GRAPH_NODE_TYPE_GRAPH, child)

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  WG_SERVE(Context, *type = gpu.nodes[node].operation.type);
}

/// The arguments stay the node's, until it is changed or destroyed.
CUresult cuGraphKernelNodeGetParams(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* kernel) {
  WG_SERVE(Context, {
    Node& node = gpu.nodes[handle];
    KernelCall& call = kernel_of(node);
    node.argument_pointers.clear();
    for (std::vector<std::byte>& argument : call.arguments) node.argument_pointers.push_back(argument.data());
    *kernel = {call.function, call.grid.x,       call.grid.y,
               call.grid.z,   call.block.x,      call.block.y,
               call.block.z,  call.shared_bytes, node.argument_pointers.data()};
  });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* kernel) {
  WG_SERVE(Context, set_kernel(gpu, gpu.nodes[node], *kernel));
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue* value) {
  WG_SERVE(Context, {
    const KernelCall& call = kernel_of(gpu.nodes[node]);
    *value = call.attributes.contains(id) ? call.attributes.at(id) : CUkernelNodeAttrValue{};
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  WG_SERVE(Context, kernel_of(gpu.nodes[to]).attributes = kernel_of(gpu.nodes[from]).attributes);
}

CUresult cuGraphAddDependencies(CUgraph /*graph*/, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* /*kinds*/, size_t count) {
  WG_SERVE(Context, for (std::size_t edge = 0; edge < count; ++edge) gpu.nodes[to[edge]].after.push_back(from[edge]));
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  WG_SERVE(Context, list_nodes(gpu.graphs[graph].nodes, nodes, *count, count));
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* kinds, size_t* count) {
  WG_SERVE(Context, {
    require((from == nullptr) == (to == nullptr) && (kinds == nullptr || from != nullptr), "half a list of edges");
    std::vector<CUgraphNode> starts;
    std::vector<CUgraphNode> ends;
    for (CUgraphNode node : gpu.graphs[graph].nodes) {
      starts.insert(starts.end(), gpu.nodes[node].after.begin(), gpu.nodes[node].after.end());
      ends.resize(starts.size(), node);
    }
    const std::size_t room = *count;
    list_nodes(starts, from, room, count);
    list_nodes(ends, to, room, count);
    if (kinds != nullptr) std::fill_n(kinds, room, CUgraphEdgeData{});
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph clone) {
  WG_SERVE(Context, *node = clone_of(gpu, original, clone));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
  WG_SERVE(Context, gpu.refuse_if_unsafe(); *executable = gpu.executables.add(clone_graph(gpu, graph)));
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  WG_SERVE(Context, destroy_graph(gpu, gpu.executables.take(executable)));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* kernel) {
  WG_SERVE(Context, set_kernel(gpu, gpu.nodes[clone_of(gpu, node, gpu.executables[executable])], *kernel));
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned is_enabled) {
  WG_SERVE(Context, gpu.nodes[clone_of(gpu, node, gpu.executables[executable])].is_enabled = is_enabled != 0);
}

/// Nodes are paired by their order. Each stays enabled or disabled, and is still named by its first original.
CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo* result) {
  WG_SERVE(Context, {
    const std::vector<CUgraphNode>& own = gpu.graphs[gpu.executables[executable]].nodes;
    const std::vector<CUgraphNode>& wanted = gpu.graphs[graph].nodes;
    const auto type_of = [&](CUgraphNode node) { return gpu.nodes[node].operation.type; };
    const bool fits = std::ranges::equal(own, wanted, {}, type_of, type_of);
    *result = {fits ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED};
    answer_unless(fits, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    for (std::size_t i = 0; i < own.size(); ++i) {
      require(type_of(own[i]) != CU_GRAPH_NODE_TYPE_GRAPH, "an update of a child graph, which this driver lacks",
              CUDA_ERROR_NOT_SUPPORTED);
      gpu.nodes[own[i]].operation = gpu.nodes[wanted[i]].operation;
    }
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
  WG_SERVE(Context, {
    const Stream& stream = gpu.stream(handle);
    gpu.refuse_in_capture([&](const Stream& each) { return &each == &stream; });
    submit_graph(gpu, gpu.executables[executable], handle);
  });
}
