#include "cuda_backend/gpu/graphs/graph_launches.h"

#include <algorithm>
#include <utility>

namespace wg::engine::gpu {
namespace {

/// 0 for a CUDA array.
std::uint64_t address_in(CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY) return 0;
  return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : device;
}

Transfer transfer_of(const CUDA_MEMCPY3D& copy) {
  const auto rows = [](std::uint64_t address, std::size_t pitch, std::size_t height, cudaPos position) {
    return address == 0 ? Rows{} : Rows{address, pitch, pitch * height}.from(position);
  };
  return {.to = rows(address_in(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch, copy.dstHeight,
                     {copy.dstXInBytes, copy.dstY, copy.dstZ}),
          .from = rows(address_in(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch, copy.srcHeight,
                       {copy.srcXInBytes, copy.srcY, copy.srcZ}),
          .extent = {copy.WidthInBytes, copy.Height, copy.Depth},
          .is_async = true};
}

Transfer transfer_of(const CUDA_MEMSET_NODE_PARAMS& fill) {
  // Only a value that is the same in each byte can be told.
  const bool is_plain = fill.elementSize == 1 || fill.value == 0;
  return {.to = {fill.dst, fill.pitch},
          .extent = {fill.width * fill.elementSize, fill.height, 1},
          .is_async = true,
          .fill = is_plain ? static_cast<int>(fill.value) : Transfer::kUntoldFill};
}

}  // namespace

void GraphLaunches::note_instantiated(CUgraphExec executable, CUgraph graph) try {
  const RelaxedCapture relaxed(engine_->driver());
  forget(executable);
  graphs_[executable].steps = std::make_unique<GraphSteps>(engine_->driver(), graph);
} catch (const DriverError&) {
  leave_alone(executable, "CUDA cannot copy it, as when it allocates memory or has conditions");
}

void GraphLaunches::note_updated(CUgraphExec executable, CUgraph graph) {
  if (graphs_[executable].steps) note_instantiated(executable, graph);
}

void GraphLaunches::note_changed(CUgraphExec executable, CUgraphNode node,
                                 const std::function<bool(CUgraphNode)>& repeat) {
  GraphSteps* steps = graphs_[executable].steps.get();
  if (steps == nullptr) return;
  const RelaxedCapture relaxed(engine_->driver());
  CUgraphNode own = repeat ? steps->node_to_change(node) : nullptr;
  if (own == nullptr || !repeat(own))
    leave_alone(executable, "the program has changed it in a way that is not followed");
}

void GraphLaunches::forget(CUgraphExec executable) {
  const RelaxedCapture relaxed(engine_->driver());
  if (auto known = graphs_.extract(executable)) running_.push_back(std::move(known.mapped().steps));
  std::erase_if(running_, [](const std::unique_ptr<GraphSteps>& steps) { return !steps || !steps->is_running(); });
}

void GraphLaunches::leave_alone(CUgraphExec executable, std::string reason) {
  forget(executable);
  graphs_[executable].reason = std::move(reason);
}

std::optional<std::string> GraphLaunches::begin_steps(CUgraphExec executable, CUstream stream,
                                                      const IdentifyKernel& identify) {
  if (reason_for_all_) return reason_for_all_;
  const RelaxedCapture relaxed(engine_->driver());
  const auto is_studied = [&](const GraphStep& step) {
    std::optional<LaunchRequest> request = step.launch;
    return request && engine_->studies(identify(*request));
  };
  const auto may_wait_for_later = [&](const GraphStep& step) {
    std::optional<LaunchRequest> request = step.launch;
    return request && step.overlaps_later && engine_->may_wait(identify(*request), *request);
  };
  try {
    if (GraphSteps* graph = graphs_[executable].steps.get()) {
      graph->begin_launch(stream);
      if (std::ranges::any_of(graph->steps(), may_wait_for_later)) {
        leave_alone(executable, "one of them polls memory, and may be waiting for a parallel branch");
        graphs_[executable].suspicion = Suspicion::May;
      } else if (std::ranges::any_of(graph->steps(), is_studied)) {
        return std::nullopt;
      } else {
        leave_alone(executable, "none of them is both the program's own and a match for --kernel");
      }
    }
  } catch (const DriverError& error) {
    leave_alone(executable, std::string("CUDA refused to launch its nodes alone: ") + error.what());
  } catch (const std::runtime_error& error) {
    leave_alone(executable, error.what());
  }
  return graphs_[executable].reason;
}

void GraphLaunches::launch(CUgraphExec executable, CUstream stream, const IdentifyKernel& identify,
                           const std::function<void()>& whole, Engine::Stamps stamps) {
  HostWatch& host = engine_->host();
  const std::uint32_t call = host.submit_graph(engine_->key_of(stream), executable);
  if (engine_->only_times()) {
    whole();
    return engine_->end_timing(std::move(stamps), call);
  }
  if (const std::optional<std::string> reason = begin_steps(executable, stream, identify)) {
    engine_->note_untouched_graph(call, *reason);
    return engine_->pending().add(stream, graphs_[executable].suspicion, whole);
  }
  try {
    GraphSteps& graph = *graphs_.at(executable).steps;
    for (const GraphStep& step : graph.steps()) {
      host.enter_node(step.place);
      run(step, stream, identify);
    }
    host.end_graph(engine_->key_of(stream), executable);
    graph.end_launch(stream);
  } catch (const DriverError&) {
    host.end_graph(engine_->key_of(stream), executable);
    // If a node has spoilt the context, the program hears of it at its next call, as it would have.
    if (engine_->driver().context_synchronize() == CUDA_SUCCESS) throw;
  }
}

void GraphLaunches::run(const GraphStep& step, CUstream stream, const IdentifyKernel& identify) {
  const Driver& driver = engine_->driver();
  const auto real = [&]() -> std::optional<std::string> {
    driver.check(driver.graph_launch(step.executable.get(), stream));
    return std::nullopt;
  };
  if (step.launch) {
    LaunchRequest request = *step.launch;
    request.stream = stream;
    const KnownKernel kernel = identify(request);
    return engine_->launch(kernel, request, real);
  }
  if (step.calls_host) {
    engine_->pending().add(stream, Suspicion::May, real);
    return engine_->note_host_function(stream);
  }
  real();
  if (step.copy) engine_->note_transfer(transfer_of(*step.copy), stream);
  if (step.fill) engine_->note_transfer(transfer_of(*step.fill), stream);
  if (step.recorded_event != nullptr) engine_->note_event_recorded(step.recorded_event, stream);
  if (step.awaited_event != nullptr) engine_->note_stream_waits(stream, step.awaited_event);
}

}  // namespace wg::engine::gpu
