#include "cuda_backend/engine/launch/launch_replays.h"

#include <stdexcept>
#include <string>

namespace wg::engine {
namespace {

void list_arrays(ShapeTrial& trial, const Outputs& outputs) {
  for (const Allocation& allocation : outputs.written()) trial.arrays->add(allocation);
  trial.reporter.send_arrays(*trial.arrays);
}

}  // namespace

void LaunchReplays::study() { own_.emplace(executor_.own_passes(), reporter_, subject_).run(); }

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

}  // namespace wg::engine
