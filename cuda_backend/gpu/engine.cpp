#include "cuda_backend/gpu/engine.h"

#include <utility>

#include "cuda_backend/engine/link/host_calls.h"
#include "cuda_backend/gpu/driver/driver_queries.h"
#include "cuda_backend/gpu/gpu_launch.h"

namespace wg::engine::gpu {

void Engine::note_allocated(CallOrigin origin, std::uint64_t base, std::uint64_t bytes, bool managed, Pitch pitch) {
  state_.memory.add({.base = base,
                     .bytes = bytes,
                     .is_shared = managed,
                     .device = managed ? -1 : device_at(state_.driver, base),
                     .number = ++state_.allocations});
  state_.memory.note_pitch(base, pitch);
  if (!managed && state_.libraries == Libraries::None) state_.unwritten.note_allocated(base, bytes);
  note_host_call(origin, HostCallKind::Allocate, base, bytes);
}

void Engine::note_freed(std::uint64_t base) {
  const Allocation* allocation = state_.memory.find(base);
  if (allocation == nullptr || allocation->base != base) return;
  note_host_call(origin_now(), HostCallKind::Free, base, allocation->bytes);
  state_.unwritten.note_written(base, allocation->bytes);
  state_.memory.note_freed(*allocation);
}

void Engine::note_copied(CallOrigin origin, Rows to, Rows from, const cudaExtent& extent, cudaMemcpyKind kind) {
  note_written(to.address, to.span(extent));
  std::optional<HostCall> call =
      copy_call(state_.memory, to.address, from.address, extent.width * extent.height * extent.depth, kind,
                {to.span(extent), from.span(extent)});
  if (call) report(std::move(*call), origin);
}

void Engine::note_filled(CallOrigin origin, Rows to, const cudaExtent& extent) {
  note_written(to.address, to.span(extent));
  report(host_call(state_.memory, HostCallKind::Fill, to.address, extent.width * extent.height * extent.depth,
                   to.span(extent)),
         origin);
}

void Engine::note_host_call(CallOrigin origin, HostCallKind kind, std::uint64_t address, std::uint64_t bytes,
                            std::string name) {
  HostCall call = host_call(state_.memory, kind, address, bytes);
  if (!name.empty()) call.name = std::move(name);
  report(std::move(call), origin);
}

void Engine::report(HostCall call, CallOrigin origin) {
  // In a capture the call only adds a node to a graph.
  if (state_.open_captures <= 0) policy_.report(std::move(call), origin);
}

void Engine::note_driver_function(std::string_view name) {
  if (!name.starts_with("cuStream") && !name.starts_with("cuMem") && !name.starts_with("cuLaunch")) return;
  state_.libraries = Libraries::OfTheGpu;
  state_.unwritten.note_unknown_work();
  state_.pending.note_unseen_work();
}

void Engine::note_event_recorded(CUevent event) {
  if (!state_.is_on_first_device()) return;
  const CUdevice device = state_.driver.current_device();
  if (!state_.clock || device != state_.clock_device) state_.clock.emplace(state_.driver);
  state_.clock_device = device;
  state_.clock->note_recorded(event);
}

void Engine::note_event_destroyed(CUevent event) {
  if (state_.clock) state_.clock->forget(event);
}

std::optional<float> Engine::elapsed_ms(CUevent start, CUevent end) const {
  return state_.clock ? state_.clock->elapsed_ms(start, end) : std::nullopt;
}

void Engine::choose_device() {
  if (state_.first_device) return;
  const PausableClock::Pause hold = hold_program();
  state_.first_device = state_.driver.current_device();
  if (state_.clock_device != *state_.first_device) state_.clock.reset();
  state_.device = describe_device(state_.driver, *state_.first_device);
  policy_.describe(state_.device);
}

void Engine::launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (state_.driver.stream_is_capturing(request.stream, &capture) != CUDA_SUCCESS ||
      capture != CU_STREAM_CAPTURE_STATUS_NONE) {
    real();  // It only adds a node to a graph, or fails as it would anyway.
    return;
  }
  choose_device();
  state_.has_device_heap = state_.has_device_heap || (kernel.plan != nullptr && kernel.plan->uses_heap);
  GpuLaunch executor(state_, kernel, request, real);
  try {
    policy_.launch({.symbol = kernel.symbol,
                    .plan = kernel.plan,
                    .shape = request.shape(),
                    .arguments = request.arguments,
                    .origin = origin_now(),
                    .is_graph_node = request.is_graph_node},
                   executor);
  } catch (const ContextSpoilt&) {
    real();  // The program hears of it as it would have.
  }
}

void Engine::note_untouched_graph(const std::string& reason) {
  choose_device();
  policy_.list_untouched(
      "graph", "This is the launch of a CUDA graph. Its kernels ran untouched and uncounted, since " + reason + ".");
  state_.unwritten.note_unknown_work();
}

std::optional<std::chrono::duration<double>> Engine::time_to_wait() {
  const std::optional<std::chrono::duration<double>> limit = policy_.longest_wait();
  return limit && state_.pending.waiter() ? limit : std::nullopt;
}

void Engine::time_out() {
  if (const std::optional<WaitingLaunch> waiting = state_.pending.waiter()) policy_.time_out(*waiting);
}

}  // namespace wg::engine::gpu
