// The count pass, which is tried until it has all the memory that the kernel uses, and its repeats with marks.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "cuda_backend/engine/waits.h"
#include "cuda_backend/gpu/gpu_passes.h"
#include "cuda_backend/gpu/passes/touches_pass.h"

namespace wg::engine::gpu {
namespace {

/// Each try finds at least one allocation that was made out of the hook's sight.
constexpr int kMaxCountTries = 32;
/// Live readings would only hold up a trial that ends sooner.
constexpr double kQuietTrialMs = 200;

}  // namespace

CountResult GpuPasses::count(const CountRequest& request) try {
  unsigned char* marks = outputs_ != nullptr ? outputs_->fresh_marks() : nullptr;
  bool tallies = marks == nullptr && !setup_.plan->tallied_symbol.empty();
  for (int tries = 0; tries < kMaxCountTries; ++tries) {
    if (std::optional<CountResult> result = try_count(request, marks, tallies)) return std::move(*result);
  }
  throw std::runtime_error("it uses too many allocations that were not made with the CUDA runtime");
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
} catch (const EndProgram&) {
  throw PassCancelled(last_loop());
}

std::optional<CountResult> GpuPasses::try_count(const CountRequest& request, unsigned char* marks, bool& tallies) {
  reporter_.announce("Counting");
  start_guard();
  CountPass pass(runner_, *guard_, setup_.device->sm_count);
  runner_.memory().save(memory_);
  if (setup_.plan->hidden_writes) runner_.memory().mark_all_written();
  bool has_more_memory = false;
  double ticked_ms = 0;
  WaitDetector waits(*setup_.plan, runner_.request().arguments, memory_, reporter_.timeout_seconds());
  const auto is_waiting = [&](double ms) {
    return waits.can_wait() && !reporter_.is_trial() && guard_->status().any_fault == 0 &&
           waits.observe(pass.counts(arrays_), ms);
  };
  const auto on_tick = [&](double ms) {
    if (is_waiting(ms)) return false;
    if (waits.is_undecided() || (reporter_.is_trial() && ms < kQuietTrialMs)) return true;
    reporter_.send(read_counts(pass, ticked_ms = ms, false));
    has_more_memory = finds_more_memory(guard_->faults());
    return !has_more_memory;
  };
  guard_->use_tallied_clone(tallies);
  const std::optional<double> elapsed_ms = pass.run(on_tick, marks);
  guard_->use_tallied_clone(false);
  guard_->note_memory_use(arrays_);
  if (elapsed_ms) is_waiting(*elapsed_ms);
  // A tally shows progress only now and then.
  if (guard_->status().gave_up != 0 || (tallies && waits.poll())) {
    tallies = false;
    return std::nullopt;
  }
  if (waits.poll()) throw KernelWaits(*waits.poll());
  std::vector<SiteFault> faults = guard_->faults();
  if (has_more_memory || finds_more_memory(faults)) return std::nullopt;
  if (!reporter_.is_trial()) require_known_memory(faults, memory_, setup_.unlisted);
  return result_of(pass, request, read_counts(pass, elapsed_ms.value_or(ticked_ms), elapsed_ms.has_value()),
                   std::move(faults));
}

CountResult GpuPasses::result_of(const CountPass& pass, const CountRequest& request, Counts counts,
                                 std::vector<SiteFault> faults) {
  CountResult result{.counts = std::move(counts), .faults = std::move(faults)};
  written_ = guard_->outputs();
  uses_ = guard_->uses();
  store_ends_ = pass.store_ends();
  describe(result.faults);
  if (request.wants_footprints) result.footprints = pass.footprints(arrays_);
  if (!setup_.plan->hidden_writes) result.store_ends = store_ends_;
  result.unusual_blocks = pass.blocks_with_unusual_barriers();
  // A race between blocks is most often one between neighbours.
  if (runner_.request().grid.volume() > 1) result.unusual_blocks.insert(result.unusual_blocks.begin(), 1);
  has_counts_ = true;
  has_ended_ = result.counts.complete;
  has_faults_ = !result.faults.empty();
  overruns_local_ = std::ranges::count(result.faults, Space::Local, &SiteFault::space) > 0;
  is_clean_ = result.counts.complete && !has_faults_;
  if (outputs_ != nullptr && is_clean_) outputs_->take_as_trial(written_);

  if (!result.counts.complete) {
    result.left_out = has_faults_ ? "The kernel went on for long after its error, so counting was stopped."
                                  : fmt::format(
                                        "This GPU drives a display, whose watchdog ends long kernels, so counting "
                                        "was stopped after {} s. There is no schedule or time.",
                                        setup_.watchdog_ms / 1000);
  }
  if (const std::uint64_t bytes = runner_.memory().bytes_on_host(); bytes > 0) {
    result.limits.push_back(
        fmt::format("The GPU had no room for a copy of {} MiB of the program's memory. It was kept on "
                    "the host, which makes replays slower.",
                    (bytes + (1 << 20) - 1) >> 20));
  }
  if (has_faults_) {
    result.limits.emplace_back(
        "The replays left out the bad accesses, and threads that fail an assert. There is no schedule or "
        "time, since those need the kernel as it is.");
  }
  return result;
}

Counts GpuPasses::read_counts(const CountPass& pass, double elapsed_ms, bool complete) {
  guard_->note_memory_use(arrays_);
  reporter_.send_arrays(arrays_);
  Counts counts = pass.counts(arrays_);
  counts.elapsed_ms = elapsed_ms;
  counts.complete = complete;
  if (!complete)
    reporter_.announce(
        "Counting", static_cast<float>(counts.blocks_finished) / static_cast<float>(runner_.request().grid.volume()));
  return counts;
}

bool GpuPasses::finds_more_memory(std::span<const SiteFault> faults) {
  // What the program's own launch does not use is no memory of a trial's either.
  return !reporter_.is_trial() && discover_memory(faults, memory_, *setup_.driver);
}

std::optional<double> GpuPasses::mark_writes(unsigned char* marks) try {
  const std::optional<double> elapsed_ms = CountPass(runner_, *guard_, setup_.device->sm_count).run({}, marks);
  guard_->note_memory_use(arrays_);
  if (elapsed_ms || has_faults_) written_ = guard_->outputs();
  return elapsed_ms;
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

std::optional<std::vector<Allocation>> GpuPasses::mark_reads(unsigned char* marks) try {
  reporter_.announce("Checking the reads of");
  start_guard();
  if (!CountPass(runner_, *guard_, setup_.device->sm_count).run({}, marks, probes::MarkUse::Reads)) return std::nullopt;
  guard_->note_memory_use(arrays_);
  return guard_->inputs();
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

Touches GpuPasses::touches(bool all) try {
  if (setup_.plan->hidden_writes || runner_.request().is_routine) return {};
  const auto marked = [&](std::span<const Allocation> arrays, probes::MarkUse use) {
    return run_touches_pass(runner_, *guard_, memory_, arrays, use, setup_.device->sm_count);
  };
  std::vector<Allocation> outputs = written_;
  std::erase_if(outputs, [&](const Allocation& array) {
    return !all && !setup_.unwritten->has_some_of(array.base, array.bytes);
  });
  if (all) touches_.reads = marked(guard_->inputs(), probes::MarkUse::Reads);
  touches_.writes = marked(outputs, probes::MarkUse::Writes);
  return touches_;
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

bool GpuPasses::note_writes(UnwrittenMemory& memory) const {
  if (is_clean_) memory.note_launch(*setup_.plan, written_, store_ends_, touches_);
  return is_clean_;
}

}  // namespace wg::engine::gpu
