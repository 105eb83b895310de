#include "cuda_backend/engine/launch/pass_sequence.h"

#include <algorithm>
#include <utility>

#include "cuda_backend/engine/findings/unwritten_output.h"
#include "cuda_backend/engine/launch/spill_counts.h"
#include "cuda_backend/engine/launch/trace_choice.h"
#include "cuda_backend/engine/verdicts/objections.h"

namespace wg::engine {

void complete_arrays(LaunchArrays& arrays, const LaunchShape& shape, PassExecutor& executor) {
  arrays.carve(shape.grid, shape.block);
  arrays.follow_pointers([&executor](const Array& array, std::uint64_t offset, std::span<std::byte> into) {
    return executor.read_array(array, offset, into);
  });
}

void PassSequence::run(const std::function<void()>& on_output) {
  guarded([&] {
    if (executor_.runs_once()) send_inputs();
    const CountResult counted = count();
    std::vector<std::uint64_t> faulty = faulty_blocks(counted.faults);
    if (on_output && is_clean_ && reporter_.summary().first_error.empty() && !objection()) on_output();
    if (!executor_.runs_once()) send_inputs();
    for (const std::string& text : subject_.plan->uncounted) reporter_.notice(NoticeKind::Uncounted, text);
    for (const std::string& text : subject_.plan->inexact)
      reporter_.send(Notice{.kind = NoticeKind::Uncounted, .text = text, .is_only_inexact = true});
    for (const std::string& text : counted.limits) reporter_.notice(NoticeKind::Limited, text);
    check(counted, faulty);
    measure();
    trace(faulty, counted.unusual_blocks);
  });
}

void PassSequence::run_unstudied() {
  guarded([&] { send_errors(executor_.count({})); });
}

void PassSequence::trace_on_request(std::uint64_t block) {
  if (block >= subject_.shape.grid.volume()) return;
  guarded([&] {
    executor_.trace_on_request(block);
    send_hazards();
  });
}

std::optional<std::size_t> PassSequence::find_loose_ends() {
  // The traces that the checks have seen may have been capped before a reduction.
  if (!executor_.runs_once() && !executor_.loose_ends() && is_clean_ && !std::exchange(has_sought_loose_ends_, true))
    guarded([&] { check_order({}); });
  return executor_.loose_ends();
}

std::optional<std::string> PassSequence::objection() const {
  return objection_to(*subject_.plan->kernel, hazards_, subject_.own_hazards);
}

void PassSequence::guarded(const std::function<void()>& passes) {
  // The hazards of a run that does not end may be why it does not.
  report_interruptions(reporter_, *subject_.plan->kernel, passes, [this] {
    if (executor_.runs_once()) send_hazards();
  });
}

void PassSequence::send_inputs() {
  if (reporter_.settings().checksum_inputs && !reporter_.is_trial())
    reporter_.send(Inputs{.checksum = executor_.input_checksum()});
}

CountResult PassSequence::count() {
  reporter_.send_arrays(executor_.arrays());
  CountResult counted = executor_.count(
      {.wants_footprints = reporter_.has_room(),
       .wants_touches = !reporter_.is_trial() && subject_.host->wants_touches(executor_.arrays().list()),
       .blocks_to_trace = blocks_to_trace(reporter_, subject_.shape, subject_.earlier_launches)});
  has_counts_ = true;
  add_spill_counts(counted.counts, *subject_.plan, subject_.shape);
  is_clean_ = counted.counts.complete && counted.faults.empty();
  complete_arrays(executor_.arrays(), subject_.shape, executor_);
  reporter_.send_arrays(executor_.arrays());
  reporter_.send(counted.counts);
  send_errors(counted);
  if (executor_.runs_once()) check_order(counted.unusual_blocks);
  if (counted.footprints && reporter_.has_room()) reporter_.send_footprints(*counted.footprints);
  return counted;
}

void PassSequence::check(const CountResult& counted, std::vector<std::uint64_t>& faulty) {
  // A launch that stops may have trials, which are held against what it is found to have itself.
  const bool stops = reporter_.settings().stop_at_launches;
  if (!is_clean_ || (!executor_.runs_once() && reporter_.only_traces() && !stops)) return;
  if (!reporter_.is_trial() && !reporter_.is_detached()) {
    for (Finding& finding : unwritten_output_findings({*subject_.plan, subject_.arguments, subject_.shape.grid,
                                                       subject_.shape.block, counted.counts, counted.store_ends},
                                                      executor_.arrays())) {
      subject_.use->leaves_output_out = true;
      faulty.push_back(finding.moments.front().block());
      reporter_.send(std::move(finding));
    }
    note_use(counted);
  }
  if (subject_.earlier_launches < kCheckedLaunchesPerKernel || stops) {
    const std::vector<SiteFault> faults = executor_.check_reads();
    reporter_.send_arrays(executor_.arrays());
    send_faults(faults);
  }
  // Its traces are too few and too short for the checks.
  if (reporter_.is_trial() && !executor_.runs_once()) check_order(counted.unusual_blocks);
}

void PassSequence::note_use(const CountResult& counted) {
  LaunchUse& use = *subject_.use;
  const std::vector<Array>& arrays = executor_.arrays().list();
  use.arrays =
      array_uses(*subject_.plan, arrays, counted.footprints ? &*counted.footprints : nullptr, counted.store_ends);
  use.sizes = size_arguments(*subject_.plan, subject_.arguments);
  use.blocks = subject_.shape.grid.volume();
  use.touches = executor_.touches(subject_.host->wants_touches(arrays));
}

void PassSequence::check_order(std::span<const std::uint64_t> unusual) {
  executor_.check_order(unusual);
  reporter_.send_arrays(executor_.arrays());
  send_hazards();
  send_coverage();
}

void PassSequence::measure() {
  const bool is_wasted = reporter_.only_traces() || (reporter_.is_trial() && objection());
  if (is_wasted && !executor_.runs_once()) return;
  if (std::optional<Schedule> schedule = reporter_.has_room() ? executor_.schedule() : std::nullopt)
    reporter_.send_schedule(std::move(*schedule), subject_.shape.grid);
  if (const std::optional<Timing> timing = executor_.time()) reporter_.send(*timing);
}

void PassSequence::trace(std::span<const std::uint64_t> faulty, std::span<const std::uint64_t> unusual) {
  const std::vector<std::uint64_t> blocks =
      blocks_to_trace(reporter_, subject_.shape, subject_.earlier_launches, faulty, unusual);
  if (blocks.empty() && !reporter_.has_sent_trace()) explain_no_traces(reporter_, subject_.shape);
  executor_.trace(blocks);
  if (reporter_.is_trial() || executor_.runs_once()) return;
  // Its trials, or those of a constant, must not be the first that the checks see.
  if (is_clean_ && reporter_.settings().stop_at_launches && blocks.empty()) return check_order(unusual);
  send_hazards();
  send_coverage();
}

std::vector<std::uint64_t> PassSequence::faulty_blocks(std::span<const SiteFault> faults) const {
  std::vector<std::uint64_t> blocks;
  if (!faults.empty()) blocks.push_back(faults.front().block);
  for (const Finding& finding : hazards_) {
    for (const Moment& moment : finding.moments) {
      if (finding.severity == Severity::Error && std::ranges::count(blocks, moment.block()) == 0)
        blocks.push_back(moment.block());
    }
  }
  return blocks;
}

void PassSequence::send_errors(const CountResult& counted) {
  if (counted.failure) reporter_.send(*counted.failure);
  send_faults(counted.faults);
  if (counted.left_out) reporter_.notice(NoticeKind::Limited, *counted.left_out);
}

void PassSequence::send_faults(std::span<const SiteFault> faults) {
  if (faults.empty()) return;
  const FaultContext context{size_arguments(*subject_.plan, subject_.arguments), subject_.host};
  for (Finding& finding : fault_findings(faults, *subject_.plan, subject_.shape.grid, subject_.shape.block,
                                         executor_.arrays().list(), context))
    reporter_.send(std::move(finding));
}

void PassSequence::send_hazards() {
  NewHazards found = executor_.take_hazards();
  for (Finding& finding : found.findings) reporter_.send(hazards_.emplace_back(std::move(finding)));
  if (found.limit) reporter_.notice(NoticeKind::Limited, std::move(*found.limit));
}

void PassSequence::send_coverage() {
  for (Notice& notice : executor_.coverage()) reporter_.send(std::move(notice));
}

}  // namespace wg::engine
