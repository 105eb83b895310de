#include "cuda_backend/engine/launch/launch_replays.h"

#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace wg::engine {
namespace {

void list_arrays(ShapeTrial& trial, const Outputs& outputs) {
  for (const Allocation& allocation : outputs.written()) trial.arrays->add(allocation);
  trial.reporter.send_arrays(*trial.arrays);
}

}  // namespace

LaunchReplays::LaunchReplays(ReplayExecutor& executor, LaunchReporter& reporter, const PassSubject& subject,
                             const LaunchBegin& begin, RunValues& run)
    : executor_(executor),
      reporter_(reporter),
      subject_(subject),
      run_(run),
      own_values_{{run.cells, reporter, subject, begin}, {run.steps, reporter, subject}} {}

void LaunchReplays::study() {
  own_passes_ = &executor_.own_passes();
  own_values_.cells.expect(*own_passes_);
  own_.emplace(*own_passes_, reporter_, subject_).run();
  send_unasked(own_values_);
}

void LaunchReplays::trace(std::uint64_t block) {
  if (own_ && own_->has_counts()) own_->trace_on_request(block);
}

void LaunchReplays::dump() {
  const auto save = [this](Dumped what) {
    return executor_.with_own_outputs(what, [what](const Outputs& outputs) { dump_output(outputs, what); });
  };
  const Kernel& kernel = *subject_.plan->kernel;
  report_interruptions(reporter_, kernel, [&] {
    if (save(Dumped::Writes) && can_reorder(kernel)) save(Dumped::Reads);
  });
}

PassSubject LaunchReplays::subject_of(const ShapeTrial& trial) const {
  PassSubject subject = subject_;
  subject.shape = trial.shape;
  if (own_) subject.own_hazards = own_->hazards();
  return subject;
}

Verdict LaunchReplays::judge(ShapeTrial& trial) {
  const Kernel& kernel = *subject_.plan->kernel;
  report_interruptions(reporter_, kernel, [&] { executor_.prepare(trial); });
  std::optional<Judgement> judgement;
  std::optional<std::string> objection;
  std::optional<std::size_t> loose_ends;
  executor_.with_trial(trial, [&](PassExecutor& executor, const Outputs& outputs) {
    PassSequence passes(executor, trial.reporter, subject_of(trial));
    passes.run([&] {
      list_arrays(trial, outputs);
      judgement.emplace(outputs, kernel, reporter_.summary(), trial.arrays->list(), "shape");
    });
    objection = passes.objection();
    loose_ends = executor.loose_ends();
  });
  trial_values_.emplace(trial.reporter.launch(), Values{{own_values_.cells, trial.reporter, subject_of(trial)},
                                                        {run_.steps, trial.reporter, subject_of(trial)},
                                                        &trial});
  if (const std::string& error = trial.reporter.summary().first_error; !error.empty()) return failed_verdict(error);
  if (objection) return failed_verdict(*objection);
  if (!judgement) throw std::runtime_error(kOutlastsWatchdog);
  if (own_ && loose_ends > 1) judgement->weigh_loose_ends(own_->find_loose_ends(), loose_ends, subject_.shape.grid);
  if (judgement->depends_on_reads()) {
    report_interruptions(trial.reporter, kernel, [&] {
      executor_.with_reads(trial, [&](const Outputs& reads) {
        list_arrays(trial, reads);
        judgement->weigh_reads(reads, trial.arrays->list());
      });
    });
  }
  return judgement->verdict();
}

void LaunchReplays::trace(ShapeTrial& trial, std::uint64_t block) {
  if (!trial.arrays || block >= trial.shape.grid.volume()) return;
  executor_.with_trial(trial, [&](PassExecutor& executor, const Outputs& /*outputs*/) {
    PassSequence(executor, trial.reporter, subject_of(trial)).trace_on_request(block);
  });
}

LaunchReplays::Values* LaunchReplays::values_of(std::uint32_t launch) {
  if (launch == reporter_.launch()) return own_ && own_->has_counts() ? &own_values_ : nullptr;
  const auto found = trial_values_.find(launch);
  return found == trial_values_.end() ? nullptr : &found->second;
}

void LaunchReplays::with_passes(Values& values, const std::function<void(PassExecutor&)>& use) {
  if (values.trial == nullptr) return use(*own_passes_);
  const std::optional<std::string> cause = failure_of([&] {
    executor_.with_trial(*values.trial, [&](PassExecutor& passes, const Outputs& /*outputs*/) { use(passes); });
  });
  if (cause) values.trial->reporter.notice(NoticeKind::Limited, fmt::format("It could not run again: {}.", *cause));
}

void LaunchReplays::send_steps(Values& values, const std::optional<BlockSteps::Work>& work) {
  if (work) with_passes(values, [&](PassExecutor& passes) { values.steps.send(passes, *work, values.cells); });
}

void LaunchReplays::send_unasked(Values& values) {
  if (!reporter_.keeps_values()) return;
  with_passes(values, [&](PassExecutor& passes) { values.cells.send_overviews(passes); });
  send_steps(values, values.steps.unasked());
}

void LaunchReplays::add_values(ShapeTrial& trial, bool only_shapes) {
  Values* values = values_of(trial.reporter.launch());
  if (values == nullptr || !trial.reporter.has_room()) return;
  if (only_shapes) return values->cells.send_shapes(trial.arrays.value());
  send_unasked(*values);
  // A stop may have hundreds of trials.
  values->cells.forget_overviews();
}

void LaunchReplays::serve(const AskCells& request) {
  Values* values = values_of(request.launch);
  if (values == nullptr) return;
  with_passes(*values,
              [&](PassExecutor& passes) { values->cells.send_asked(passes, {request.array, request.window}); });
}

void LaunchReplays::serve(const AskSteps& request) {
  if (Values* values = values_of(request.launch)) send_steps(*values, values->steps.asked(request.blocks));
}

}  // namespace wg::engine
