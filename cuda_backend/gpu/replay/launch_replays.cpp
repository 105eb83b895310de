#include "cuda_backend/gpu/replay/launch_replays.h"

#include <fmt/format.h>

#include "cuda_backend/engine/verdicts/memory_dump.h"
#include "cuda_backend/gpu/driver/driver_queries.h"

namespace wg::engine::gpu {
namespace {

constexpr const char* kTooLong = "it runs longer than this GPU's display allows";

}  // namespace

LaunchReplays::LaunchReplays(const StudySetup& setup, const LaunchRequest& request, MemoryMap memory)
    : setup_(setup),
      memory_(std::move(memory)),
      replayer_(*setup.driver, request, *setup.plan, setup.feed->client(), setup.feed->timeout_seconds()),
      arrays_(*setup.plan, request.arguments, memory_),
      own_(setup, replayer_, memory_, arrays_) {
  if (setup.plan->writes_surfaces) replayer_.memory().save(*setup.surface_arrays);
}

bool LaunchReplays::keep_own_output() {
  replayer_.memory().save(memory_);
  auto outputs = std::make_unique<MarkedOutputs>(replayer_, memory_, probes::MarkUse::Writes);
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

bool LaunchReplays::keep_own_reads() {
  if (reads_ || !own_.is_clean()) return reads_ != nullptr;
  auto reads = std::make_unique<MarkedOutputs>(replayer_, memory_, probes::MarkUse::Reads);
  const Replayer::Detour unlimited(replayer_, replayer_.request(), 0);
  const std::optional<std::vector<Allocation>> inputs = own_.mark_reads(reads->fresh_marks());
  if (!inputs) return false;
  reads->keep_as_own(*inputs);
  reads_ = std::move(reads);
  return true;
}

void LaunchReplays::dump() {
  if (setup_.plan->hidden_writes || !own_.is_clean()) return;
  if (!keep_own_output()) return;
  dump_output(*outputs_, Dumped::Writes);
  if (can_reorder(*setup_.plan->kernel) && keep_own_reads()) dump_output(*reads_, Dumped::Reads);
}

void LaunchReplays::with_study(ShapeTrial& trial, const std::function<void(LaunchStudy&)>& passes) try {
  const LaunchRequest request = replayer_.request().reshaped(trial.shape);
  const SharedMemoryOptIn opt_in(*setup_.driver, request);
  const Replayer::Detour detour(replayer_, request, trial.feed.timeout_seconds());
  StudySetup setup = setup_;
  setup.feed = &trial.feed;
  setup.own_findings = own_.hazard_findings();
  LaunchStudy study(setup, replayer_, memory_, *trial.arrays);
  passes(study);
} catch (const DriverError& error) {
  if (setup_.driver->context_synchronize() == CUDA_SUCCESS) throw;
  throw GpuLost(fmt::format("The kernel failed on the GPU in a way that the probes do not check: {}.", error.what()));
}

Verdict LaunchReplays::run(ShapeTrial& trial) {
  if (setup_.plan->unchecked_accesses)
    throw std::runtime_error("the kernel has accesses that cannot be checked, and an overrun would end the program");
  if (!own_.can_find_races()) throw std::runtime_error("the kernel synchronises in a way that cannot be checked");
  if (!outputs_ && !keep_own_output())
    throw std::runtime_error("the program's own launch runs longer than this GPU's display allows");
  // A tallied count is several times faster than any trial's.
  if (marked_ms_) trial.feed.limit_trial(*marked_ms_);
  trial.arrays.emplace(*setup_.plan, replayer_.request().arguments, memory_);
  std::optional<Judgement> judgement;
  std::optional<std::string> objection;
  std::optional<std::size_t> loose_ends;
  with_study(trial, [&](LaunchStudy& study) {
    study.run_passes(outputs_->fresh_marks(), [&] {
      outputs_->take_as_trial(study.written());
      for (const Allocation& allocation : outputs_->written()) trial.arrays->add(allocation);
      judgement.emplace(*outputs_, *setup_.plan->kernel, setup_.feed->summary(), trial.arrays->list(), "shape");
      trial.feed.send_arrays(*trial.arrays);
    });
    objection = study.objection();
    loose_ends = study.loose_ends();
  });
  if (const std::string& error = trial.feed.summary().first_error; !error.empty()) return failed_verdict(error);
  if (objection) return failed_verdict(*objection);
  if (!judgement) throw std::runtime_error(kTooLong);
  // Its own trace may have been capped before the reduction.
  if (loose_ends > 1 && !own_.loose_ends() && own_.is_clean() && !std::exchange(has_checked_own_, true))
    own_.check_order();
  judgement->weigh_loose_ends(own_.loose_ends(), loose_ends, replayer_.request().grid);
  if (judgement->depends_on_reads() && own_.is_clean()) {
    if (!keep_own_reads()) throw std::runtime_error(kTooLong);
    with_study(trial, [&](LaunchStudy& study) {
      if (!study.mark_reads(reads_->fresh_marks())) throw std::runtime_error(kTooLong);
    });
    for (const Allocation& allocation : reads_->written()) trial.arrays->add(allocation);
    judgement->weigh_reads(*reads_, trial.arrays->list());
    trial.feed.send_arrays(*trial.arrays);
  }
  return judgement->verdict();
}

void LaunchReplays::trace(ShapeTrial& trial, std::uint64_t block) {
  with_study(trial, [&](LaunchStudy& study) { study.trace_only(block); });
}

}  // namespace wg::engine::gpu
