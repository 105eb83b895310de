#include "cuda_backend/gpu/graphs/graph_steps.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace wg::engine::gpu {
namespace {

/// Each takes an executable graph of its own.
constexpr std::size_t kMaxSteps = 4096;

struct OrderedNode {
  CUgraphNode node = nullptr;
  /// Whether some node after it does not depend on it.
  bool overlaps_later = false;
  std::vector<CUgraphNode> follows;
};

template <class Value>
Value read(const Driver& driver, CUresult (*get)(CUgraphNode, Value*), CUgraphNode node) {
  Value value{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills it
  driver.check(get(node, &value));
  return value;
}

/// Of the nodes that are ready, the one that was added first goes first; but host functions, which may wait for any of
/// the others, go last.
std::vector<OrderedNode> nodes_in_order(const Driver& driver, CUgraph graph) {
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
  for (std::size_t index = 0; index < nodes.size(); ++index) index_of[nodes[index]] = index;
  std::vector<std::vector<std::size_t>> followers(nodes.size());
  std::vector<std::size_t> awaited(nodes.size());
  std::vector<std::vector<CUgraphNode>> leaders(nodes.size());
  for (std::size_t edge = 0; edge < count; ++edge) {
    followers[index_of.at(from[edge])].push_back(index_of.at(to[edge]));
    ++awaited[index_of.at(to[edge])];
    leaders[index_of.at(to[edge])].push_back(from[edge]);
  }
  std::set<std::pair<bool, std::size_t>> ready;
  const auto make_ready = [&](std::size_t index) {
    ready.emplace(read(driver, driver.node_type, nodes[index]) == CU_GRAPH_NODE_TYPE_HOST, index);
  };
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (awaited[index] == 0) make_ready(index);
  }
  std::vector<OrderedNode> ordered;
  while (!ready.empty()) {
    const std::size_t index = ready.extract(ready.begin()).value().second;
    ordered.push_back({nodes[index], !ready.empty(), leaders[index]});
    for (const std::size_t follower : followers[index]) {
      if (--awaited[follower] == 0) make_ready(follower);
    }
  }
  return ordered;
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

using StepSet = std::set<std::size_t>;

/// The graph's nodes all follow the steps `before`. Returns the steps that come before whatever follows the graph.
StepSet add_steps(std::vector<GraphStep>& steps, const Driver& driver, CUgraph graph, bool all_overlap,
                  const StepSet& before) {
  std::map<CUgraphNode, StepSet> ends;
  std::set<CUgraphNode> last;
  for (const auto& [node, overlaps_later, leaders] : nodes_in_order(driver, graph)) {
    StepSet follows = leaders.empty() ? before : StepSet();
    for (CUgraphNode leader : leaders) {
      follows.insert(ends[leader].begin(), ends[leader].end());
      last.erase(leader);
    }
    last.insert(node);
    const CUgraphNodeType type = read(driver, driver.node_type, node);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      ends[node] =
          add_steps(steps, driver, read(driver, driver.node_child, node), all_overlap || overlaps_later, follows);
    } else if (type == CU_GRAPH_NODE_TYPE_EMPTY) {
      ends[node] = std::move(follows);
    } else {
      if (steps.size() == kMaxSteps) throw std::runtime_error(fmt::format("it has over {} nodes", kMaxSteps));
      ends[node] = {steps.size()};
      GraphStep& step = steps.emplace_back(step_of(driver, node, type));
      step.overlaps_later = all_overlap || overlaps_later;
      step.follows = std::move(follows);
    }
  }
  StepSet after = last.empty() ? before : StepSet();
  for (CUgraphNode node : last) after.insert(ends[node].begin(), ends[node].end());
  return after;
}

/// A step goes on the branch of one that it follows, if nothing else has.
void choose_branches(std::vector<GraphStep>& steps) {
  std::vector<std::size_t> tips;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    auto tip = std::ranges::find_if(tips, [&](std::size_t each) { return steps[index].follows.contains(each); });
    if (tip == tips.end()) tip = tips.insert(tip, index);
    *tip = index;
    steps[index].branch = static_cast<std::uint32_t>(tip - tips.begin()) + 1;
  }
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
  std::vector<GraphStep> steps;
  add_steps(steps, *driver_, graph_.get(), false, {});
  choose_branches(steps);
  return steps_.emplace(std::move(steps));
}

}  // namespace wg::engine::gpu
