#include "cuda_backend/gpu/graphs/graph_steps.h"

#include <fmt/format.h>

#include <map>

#include "cuda_backend/engine/host/order/graph_order.h"

namespace wg::engine::gpu {
namespace {

/// Each takes an executable graph of its own.
constexpr std::size_t kMaxSteps = 4096;

template <class Value>
Value read(const Driver& driver, CUresult (*get)(CUgraphNode, Value*), CUgraphNode node) {
  Value value{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills it
  driver.check(get(node, &value));
  return value;
}

std::vector<NodeOutline> outline_of(const Driver& driver, CUgraph graph) {
  std::size_t count = 0;
  driver.check(driver.graph_nodes(graph, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) driver.check(driver.graph_nodes(graph, nodes.data(), &count));
  driver.check(driver.graph_edges(graph, nullptr, nullptr, nullptr, &count));
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) driver.check(driver.graph_edges(graph, from.data(), to.data(), kinds.data(), &count));

  std::map<CUgraphNode, std::size_t> index_of;
  std::vector<NodeOutline> outline;
  for (CUgraphNode node : nodes) {
    index_of[node] = outline.size();
    NodeOutline& added = outline.emplace_back(NodeOutline{.handle = node});
    const CUgraphNodeType type = read(driver, driver.node_type, node);
    if (type == CU_GRAPH_NODE_TYPE_HOST) added.kind = NodeOutline::Kind::HostFunction;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH || type == CU_GRAPH_NODE_TYPE_EMPTY) added.kind = NodeOutline::Kind::Group;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) added.inner = outline_of(driver, read(driver, driver.node_child, node));
  }
  for (std::size_t edge = 0; edge < count; ++edge)
    outline[index_of.at(to[edge])].follows.push_back(index_of.at(from[edge]));
  return outline;
}

/// Those in which `node` differs from `plain`, a new node of the same kernel.
std::vector<CUlaunchAttribute> attributes_of(const Driver& driver, CUgraphNode node, CUgraphNode plain) {
  std::vector<CUlaunchAttribute> attributes;
  for (const CUlaunchAttributeID id : kReplayedAttributes) {
    CUlaunchAttribute own{.id = id};
    CUlaunchAttributeValue usual{};
    // An older GPU lacks some.
    if (driver.node_kernel_attribute(node, id, &own.value) == CUDA_SUCCESS &&
        driver.node_kernel_attribute(plain, id, &usual) == CUDA_SUCCESS &&
        !std::ranges::equal(own.value.pad, usual.pad)) {
      attributes.push_back(own);
    }
  }
  return attributes;
}

LaunchRequest launch_of(const Driver& driver, const CUDA_KERNEL_NODE_PARAMS& kernel) {
  LaunchRequest request{.function = kernel.func,
                        .grid = {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                        .block = {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                        .dynamic_shared_bytes = kernel.sharedMemBytes,
                        .arguments = kernel.kernelParams,
                        .is_graph_node = true};
  if (kernel.func == nullptr) driver.check(driver.kernel_function(&request.function, kernel.kern));
  return request;
}

GraphStep step_of(const Driver& driver, CUgraphNode node, CUgraphNodeType type) {
  CUgraph graph = nullptr;
  driver.check(driver.graph_create(&graph, 0));
  const Graph owner(graph, driver.graph_destroy);
  CUcontext context = nullptr;
  driver.check(driver.context_current(&context));
  CUgraphNode added = nullptr;
  const auto add = [&](auto function, auto... what) { driver.check(function(&added, graph, nullptr, 0, what...)); };

  GraphStep step{.executable = {nullptr, driver.graph_exec_destroy}};
  if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
    const CUDA_KERNEL_NODE_PARAMS kernel = read(driver, driver.node_kernel, node);
    add(driver.graph_add_kernel, &kernel);
    step.launch.emplace(launch_of(driver, kernel)).attributes = attributes_of(driver, node, added);
    driver.check(driver.node_copy_attributes(added, node));
  } else if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    add(driver.graph_add_copy, &step.copy.emplace(read(driver, driver.node_copy, node)), context);
  } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
    add(driver.graph_add_fill, &step.fill.emplace(read(driver, driver.node_fill, node)), context);
  } else if (type == CU_GRAPH_NODE_TYPE_HOST) {
    const CUDA_HOST_NODE_PARAMS call = read(driver, driver.node_host_call, node);
    add(driver.graph_add_host_call, &call);
    step.calls_host = true;
  } else if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) {
    step.recorded_event = read(driver, driver.node_recorded_event, node);
    add(driver.graph_add_event_record, step.recorded_event);
  } else if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
    step.awaited_event = read(driver, driver.node_awaited_event, node);
    add(driver.graph_add_event_wait, step.awaited_event);
  } else {
    throw std::runtime_error("it has a node that cannot be launched alone");
  }
  CUgraphExec executable = nullptr;
  driver.check(driver.graph_instantiate(&executable, graph, 0));
  step.executable.reset(executable);
  return step;
}

}  // namespace

GraphSteps::GraphSteps(const Driver& driver, CUgraph graph)
    : driver_(&driver), device_(driver.current_device()), graph_(nullptr, driver.graph_destroy), ended_(driver) {
  CUgraph copy = nullptr;
  driver.check(driver.graph_clone(&copy, graph));
  graph_.reset(copy);
}

void GraphSteps::begin_launch(CUstream stream) const {
  driver_->check(driver_->stream_wait(stream, ended_.get(), 0));
  if (driver_->current_device() != device_ || driver_->event_record(ended_.get(), stream) != CUDA_SUCCESS)
    throw std::runtime_error("it was made for another GPU than it is launched on");
}

CUgraphNode GraphSteps::node_to_change(CUgraphNode original) {
  steps_.reset();
  CUgraphNode node = nullptr;
  return driver_->node_in_clone(&node, original, graph_.get()) == CUDA_SUCCESS ? node : nullptr;
}

const std::vector<GraphStep>& GraphSteps::steps() {
  if (steps_) return *steps_;
  // CUDA has instantiated it, so it has no cycle.
  const std::vector<OrderedNode> ordered = nodes_in_order(outline_of(*driver_, graph_.get())).value();
  if (ordered.size() > kMaxSteps) throw std::runtime_error(fmt::format("it has over {} nodes", kMaxSteps));
  std::vector<GraphStep> steps;
  for (const auto& [handle, place, overlaps_later] : ordered) {
    const auto node = static_cast<CUgraphNode>(handle);
    GraphStep& step = steps.emplace_back(step_of(*driver_, node, read(*driver_, driver_->node_type, node)));
    step.place = place;
    step.overlaps_later = overlaps_later;
  }
  return steps_.emplace(std::move(steps));
}

}  // namespace wg::engine::gpu
