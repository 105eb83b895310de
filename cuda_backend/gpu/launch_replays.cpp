#include "cuda_backend/gpu/launch_replays.h"

#include <fmt/format.h>

#include "cuda_backend/engine/memory_dump.h"
#include "cuda_backend/gpu/driver_queries.h"

namespace wg::gpu {

LaunchReplays::LaunchReplays(const StudySetup& setup, const LaunchRequest& request, MemoryMap memory)
    : setup_(setup),
      memory_(std::move(memory)),
      replayer_(*setup.driver, request, *setup.plan, setup.feed->viewer(), setup.feed->timeout_seconds()),
      arrays_(*setup.plan, request.arguments, memory_),
      own_(setup, replayer_, memory_, arrays_) {
  if (setup.plan->writes_surfaces) replayer_.memory().save(*setup.surface_arrays);
}

bool LaunchReplays::keep_own_output() {
  replayer_.memory().save(memory_);
  auto outputs = std::make_unique<MarkedOutputs>(replayer_, memory_);
  if (own_.has_counts()) {
    // It has ended once, and marks must not make it end the program by a timeout.
    const Replayer::Detour unlimited(replayer_, replayer_.request(), 0);
    marked_ms_ = own_.replay_with_marks(outputs->fresh_marks());
    if (!marked_ms_ && !own_.has_faults()) return false;
    outputs->keep_as_own(own_.written());
  }
  outputs_ = std::move(outputs);
  pool_.emplace(*setup_.driver);
  return true;
}

void LaunchReplays::dump() {
  if (setup_.plan->hidden_writes || !own_.is_clean()) return;
  if (keep_own_output()) dump_output(*outputs_);
}

void LaunchReplays::with_study(ShapeTrial& trial, const std::function<void(LaunchStudy&)>& passes) try {
  const LaunchRequest request = replayer_.request().reshaped(trial.shape);
  const SharedMemoryOptIn opt_in(*setup_.driver, request);
  const Replayer::Detour detour(replayer_, request, trial.feed.timeout_seconds());
  StudySetup setup = setup_;
  setup.feed = &trial.feed;
  LaunchStudy study(setup, replayer_, memory_, *trial.arrays);
  passes(study);
} catch (const DriverError& error) {
  if (setup_.driver->context_synchronize() == CUDA_SUCCESS) throw;
  throw TrialRuin(fmt::format("The kernel failed on the GPU in a way that the probes do not check: {}.", error.what()));
}

std::optional<Verdict> LaunchReplays::run(ShapeTrial& trial) {
  if (setup_.plan->unchecked_accesses)
    throw std::runtime_error("the kernel has accesses that cannot be checked, and an overrun would end the program");
  if (!outputs_ && !keep_own_output())
    throw std::runtime_error("the program's own launch runs longer than this GPU's display allows");
  // A tallied count is several times faster than any trial's.
  if (marked_ms_) trial.feed.limit_trial(*marked_ms_);
  trial.arrays.emplace(*setup_.plan, replayer_.request().arguments, memory_);
  std::optional<Verdict> verdict;
  with_study(trial, [&](LaunchStudy& study) {
    study.run_passes(outputs_->fresh_marks(), [&] {
      outputs_->take_as_trial(study.written());
      verdict = judge(*outputs_, *setup_.plan->kernel, setup_.feed->summary(), *trial.arrays);
      trial.feed.send_arrays(*trial.arrays);
    });
    if (!verdict && trial.feed.summary().first_error.empty())
      throw std::runtime_error("it runs longer than this GPU's display allows");
  });
  return verdict;
}

void LaunchReplays::trace(ShapeTrial& trial, std::uint64_t block) {
  with_study(trial, [&](LaunchStudy& study) { study.trace_only(block); });
}

}  // namespace wg::gpu
