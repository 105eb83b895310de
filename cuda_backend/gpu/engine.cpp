#include "cuda_backend/gpu/engine.h"

#include <algorithm>
#include <utility>

#include "cuda_backend/gpu/driver/driver_queries.h"
#include "cuda_backend/gpu/gpu_launch.h"

namespace wg::engine::gpu {

StreamKey Engine::key_of(CUstream stream) const {
  if (stream == CU_STREAM_LEGACY) return {};
  if (stream == CU_STREAM_PER_THREAD) return StreamKey::of_this_thread();
  return {non_blocking_.contains(stream) ? StreamKey::Kind::NonBlocking : StreamKey::Kind::Blocking,
          reinterpret_cast<std::uint64_t>(stream)};
}

Engine::Stamps Engine::start_timing(CUstream stream) try {
  if (is_capturing()) return nullptr;
  if (!timer_) timer_.emplace(state_.driver, *host_);
  return timer_->begin(stream);
} catch (const DriverError&) {
  return nullptr;
}

void Engine::end_timing(Stamps stamps, std::uint32_t call) {
  if (timer_) timer_->end(std::move(stamps), call);
}

void Engine::report_times() {
  if (timer_) timer_->report();
  timer_.reset();
}

void Engine::note_allocated(std::uint64_t base, std::uint64_t bytes, bool managed, Pitch pitch) {
  state_.memory.add({.base = base,
                     .bytes = bytes,
                     .is_shared = managed,
                     .device = managed ? -1 : device_at(state_.driver, base),
                     .number = ++state_.allocations});
  state_.memory.note_pitch(base, pitch);
  if (!managed && state_.libraries == Libraries::None) state_.unwritten.note_allocated(base, bytes);
  host_->allocated(base, bytes, managed ? ArrayHome::Managed : ArrayHome::Device, pitch);
}

void Engine::note_freed(std::uint64_t base) {
  const Allocation* allocation = state_.memory.find(base);
  if (allocation == nullptr || allocation->base != base) return;
  state_.unwritten.note_written(base, allocation->bytes);
  state_.memory.note_freed(*allocation);
}

std::uint32_t Engine::note_transfer(Transfer transfer, CUstream stream, Stamps stamps) {
  if (is_capturing()) {
    state_.unwritten.note_written(transfer.to.address, transfer.to.span(transfer.extent));
    return 0;
  }
  transfer.stream = key_of(stream);
  const std::uint32_t call = host_->transferred(transfer, state_.unwritten);
  end_timing(std::move(stamps), call);
  return call;
}

void Engine::forget_context(CUdevice device) {
  report_times();
  host_->device_reset();
  state_.forget_context(device);
}

void Engine::note_capture(int change) {
  state_.open_captures += change;
  // What the other streams do meanwhile is not followed.
  host_->forget_order();
}

void Engine::note_stream(CUstream stream, unsigned flags) {
  if ((flags & CU_STREAM_NON_BLOCKING) != 0) non_blocking_.insert(stream);
  host_->stream_created();
}

void Engine::note_stream_destroyed(CUstream stream) {
  host_->stream_destroyed(key_of(stream));
  non_blocking_.erase(stream);
}

void Engine::note_stream_waits(CUstream stream, CUevent event) {
  if (!is_capturing()) host_->stream_waits(key_of(stream), event);
}

void Engine::note_host_function(CUstream stream) {
  if (!is_capturing()) host_->submit_host_function(key_of(stream));
}

void Engine::note_driver_function(std::string_view name) {
  if (!name.starts_with("cuStream") && !name.starts_with("cuMem") && !name.starts_with("cuLaunch")) return;
  state_.libraries = Libraries::OfTheGpu;
  state_.unwritten.note_unknown_work();
  state_.pending.note_unseen_work();
  host_->give_up_on_order();
}

void Engine::note_event_recorded(CUevent event, CUstream stream) {
  if (!is_capturing()) host_->event_recorded(event, key_of(stream));
  if (only_times_ || !state_.is_on_first_device()) return;
  const CUdevice device = state_.driver.current_device();
  if (!state_.clock || device != state_.clock_device) state_.clock.emplace(state_.driver);
  state_.clock_device = device;
  state_.clock->note_recorded(event);
}

void Engine::note_event_destroyed(CUevent event) {
  host_->event_destroyed(event);
  if (state_.clock) state_.clock->forget(event);
}

std::optional<float> Engine::elapsed_ms(CUevent start, CUevent end) const {
  return state_.clock ? state_.clock->elapsed_ms(start, end) : std::nullopt;
}

void Engine::choose_device() {
  if (state_.first_device) return;
  const PausableClock::Pause hold = host_->hold_program();
  state_.first_device = state_.driver.current_device();
  if (state_.clock_device != *state_.first_device) state_.clock.reset();
  state_.device = describe_device(state_.driver, *state_.first_device);
  policy_.describe(state_.device);
}

void Engine::launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real, Stamps stamps) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (state_.driver.stream_is_capturing(request.stream, &capture) != CUDA_SUCCESS ||
      capture != CU_STREAM_CAPTURE_STATUS_NONE) {
    real();  // It only adds a node to a graph, or fails as it would anyway.
    return;
  }
  if (only_times_) {
    real();
    const CallOrigin origin = host_->submit_launch(key_of(request.stream));
    end_timing(std::move(stamps), origin.call);
    return host_->launched(origin, {});
  }
  const auto records_event = [](const CUlaunchAttribute& attribute) {
    return attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
           attribute.id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
  };
  if (std::ranges::any_of(request.attributes, records_event)) host_->give_up_on_order();
  const CallOrigin origin = host_->submit_launch(key_of(request.stream));
  choose_device();
  state_.has_device_heap = state_.has_device_heap || (kernel.plan != nullptr && kernel.plan->uses_heap);
  LaunchRequest whole = request;
  whole.cluster = cluster_of(state_.driver, request);
  GpuLaunch executor(state_, kernel, whole, real);
  try {
    policy_.launch({.symbol = kernel.symbol,
                    .plan = kernel.plan,
                    .shape = whole.shape(),
                    .arguments = request.arguments,
                    .origin = origin,
                    .is_graph_node = request.is_graph_node},
                   executor);
  } catch (const ContextSpoilt&) {
    host_->launched(origin, {});
    real();  // The program hears of it as it would have.
  }
}

void Engine::note_untouched_graph(std::uint32_t call, const std::string& reason) {
  choose_device();
  policy_.list_untouched(
      "graph", call,
      "This is the launch of a CUDA graph. Its kernels ran untouched and uncounted, since " + reason + ".");
  state_.unwritten.note_unknown_work();
  // Its nodes may record events, and wait for them.
  host_->forget_order();
}

std::optional<std::chrono::duration<double>> Engine::time_to_wait() {
  const std::optional<std::chrono::duration<double>> limit = policy_.longest_wait();
  return limit && state_.pending.waiter() ? limit : std::nullopt;
}

void Engine::time_out() {
  if (const std::optional<WaitingLaunch> waiting = state_.pending.waiter()) policy_.time_out(*waiting);
}

}  // namespace wg::engine::gpu
