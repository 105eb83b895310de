#include "cuda_backend/gpu/gpu_launch.h"

#include <cstdlib>
#include <utility>

#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/waits.h"
#include "cuda_backend/gpu/driver/driver_queries.h"

namespace wg::engine::gpu {
namespace {

constexpr std::uint32_t kThoroughLaunchesPerKernel = 256;

std::string not_replayed(const std::exception& cause) {
  return std::string("The launch could not be replayed, so it ran untouched and uncounted: ") + cause.what() + ".";
}

std::string waits_notice(const KnownKernel& kernel, std::uint32_t poll) {
  return wait_text(*kernel.description(), poll) +
         ". Nothing could answer a replay, so the launch ran once, untouched and uncounted.";
}

/// The driver tells whether there is a watchdog, but not how long it waits. Windows waits 2 s.
double watchdog_ms(const Driver& driver, CUdevice device) {
  if (const char* seconds = std::getenv("WARPGLASS_PASS_SECONDS")) return 1000 * std::strtod(seconds, nullptr);
  return driver.attribute(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0 ? 1500 : 0;
}

FindingKind finding_kind(CUresult fault) {
  if (fault == CUDA_ERROR_MISALIGNED_ADDRESS) return FindingKind::Misaligned;
  return fault == CUDA_ERROR_ILLEGAL_ADDRESS ? FindingKind::OutOfBounds : FindingKind::Fault;
}

}  // namespace

std::optional<std::string> GpuLaunch::reason_not_to_hold() {
  if (!state_.is_on_first_device())
    return "Only the first GPU that the program uses is watched, so this launch ran untouched and uncounted.";
  if (state_.open_captures > 0)
    return "A graph was being captured in another stream, so this launch ran untouched and uncounted.";
  if (!state_.pending.drain()) {
    return "Earlier work was still running, and may have been waiting for the program to go on, so this launch ran "
           "untouched and uncounted.";
  }
  return std::nullopt;
}

std::optional<std::string> GpuLaunch::prepare() {
  if (std::optional<std::string> reason = reason_not_to_hold()) return reason;
  is_held_ = true;
  try {
    state_.follow_context();
    if (state_.clock) state_.clock->pause();
    state_.driver.check(state_.driver.context_synchronize());
    memory_ = state_.memory_for(kernel_, request_);
    return std::nullopt;
  } catch (const DriverError& error) {
    if (state_.driver.context_synchronize() != CUDA_SUCCESS) throw ContextSpoilt();
    return not_replayed(error);
  }
}

std::optional<std::string> GpuLaunch::fit(LaunchBegin& begin) {
  if (request_.function == nullptr || !state_.is_on_first_device()) return std::nullopt;
  return add_resources(begin, state_.driver, *state_.first_device, request_);
}

std::optional<std::string> GpuLaunch::fit_trial(LaunchBegin& begin, const LaunchShape& shape) {
  const LaunchRequest trial = request_.reshaped(shape);
  const SharedMemoryOptIn opt_in(state_.driver, trial);
  if (std::optional<std::string> broken = add_resources(begin, state_.driver, *state_.first_device, trial))
    return broken;
  return broken_residency(begin, state_.device, trial.is_cooperative());
}

std::optional<std::string> GpuLaunch::reason_not_to_replay() {
  const auto known = state_.polls.find(kernel_.plan);
  poll_ = known != state_.polls.end() ? known->second
                                      : WaitDetector(*kernel_.plan, request_.arguments, *memory_, 0).poll_of_host();
  if (poll_) return waits_notice(kernel_, *poll_);
  if (!kernel_.plan->untouched_reason.empty()) return kernel_.plan->untouched_reason;
  if (state_.libraries == Libraries::OfTheGpu && has_other_host_threads()) {
    return "Another host thread could use the GPU through a library meanwhile, and a replay would undo its writes, so "
           "the launch ran once, untouched and uncounted.";
  }
  return std::nullopt;
}

ReplayExecutor& GpuLaunch::open_replays(LaunchContext& context) {
  const Driver& driver = state_.driver;
  const CUdevice device = *state_.first_device;
  const PassSetup setup{
      .driver = &driver,
      .device = &state_.device,
      .module = kernel_.module,
      .plan = kernel_.plan,
      .twins = &state_.twins,
      .unlisted = {.has_device_heap = state_.has_device_heap,
                   .reaches_host_memory = driver.attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0},
      .unwritten = &state_.unwritten,
      .surface_arrays = &state_.surface_arrays,
      .watchdog_ms = watchdog_ms(driver, device)};
  replayed_ = request_;
  replayed_.is_routine = context.earlier_launches >= kThoroughLaunchesPerKernel;
  return replays_.emplace(setup, context.reporter, replayed_, *std::exchange(memory_, std::nullopt));
}

void GpuLaunch::recover(const std::runtime_error& error, LaunchContext& context) {
  LaunchReporter& reporter = context.reporter;
  if (const auto* wait = dynamic_cast<const KernelWaits*>(&error)) {
    poll_ = state_.polls[kernel_.plan] = wait->poll;
    reporter.notice(NoticeKind::Untouched, waits_notice(kernel_, wait->poll));
  } else if (const CUresult fault = state_.driver.context_synchronize(); fault != CUDA_SUCCESS) {
    // The kernel did something that the probes do not check, and the context is spoilt as it would have been anyway.
    has_spoilt_context_ = true;
    reporter.report_error(kernel_.description(), finding_kind(fault),
                          std::string("The kernel failed on the GPU: ") + error.what() + ".");
  } else if (replays_ && replays_->own_passes().has_counts()) {
    reporter.notice(NoticeKind::Limited, std::string("A later pass could not run: ") + error.what() + ".");
  } else {
    reporter.notice(NoticeKind::Untouched, not_replayed(error));
  }
}

void GpuLaunch::close_replays() {
  if (replays_ && !has_spoilt_context_) {
    replays_->restore_memory();
    knows_writes_ = replays_->own_passes().note_writes(state_.unwritten);
  }
  replays_.reset();
}

std::optional<std::string> GpuLaunch::go_ahead(const LaunchContext& context) {
  if (!context.is_recorded) {
    real_();
    return std::nullopt;
  }
  state_.pending.note_known_work(context.reporter.summary().counted_ms);
  // After a refused launch, too, one finding is enough.
  if (!knows_writes_) state_.unwritten.note_unknown_work();
  if (is_held_ && state_.clock) restart_clock();
  std::optional<std::string> refusal = queue(context.reporter.launch());
  if (!refusal) return std::nullopt;
  // A context that earlier work has spoilt refuses every launch, through no fault of this one.
  const CUresult stream = state_.driver.stream_query(request_.stream);
  return stream == CUDA_SUCCESS || stream == CUDA_ERROR_NOT_READY ? refusal : std::nullopt;
}

void GpuLaunch::restart_clock() try {
  hold(state_.driver, request_.function, request_.stream);
  state_.clock->resume(request_.stream);
} catch (const DriverError&) {
  state_.clock.reset();  // The context is spoilt, so its events have no more times to give.
}

std::optional<std::string> GpuLaunch::queue(std::uint32_t number) {
  if (knows_writes_ || (kernel_.plan != nullptr && kernel_.plan->waits.empty())) return real_();
  std::optional<std::string> refusal;
  const auto launch = [&] { refusal = real_(); };
  if (poll_) {
    state_.pending.add(request_.stream, Suspicion::Waits, launch, WaitingLaunch{number, kernel_.description(), *poll_});
  } else {
    state_.pending.add(request_.stream, state_.may_wait(kernel_, request_) ? Suspicion::May : Suspicion::Unknown,
                       launch);
  }
  return refusal;
}

}  // namespace wg::engine::gpu
