#include "cuda_backend/cpu/cpu_replays.h"

#include <stdexcept>
#include <string>
#include <utility>

#include "cuda_backend/cpu/journal_outputs.h"
#include "cuda_backend/cpu/rewind.h"

namespace wg::engine::cpu {

LaunchState CpuReplays::state_of(const ShapeTrial& trial) const {
  if (!own_.journal.is_whole()) throw std::runtime_error("the launch " + std::string(own_.journal.reason()));
  LaunchState launch = own_.launch;
  launch.shape = trial.shape;
  launch.blocks_per_sm = trial.blocks_per_sm;
  return launch;
}

void CpuReplays::mark_reads(const LaunchState& launch, LaunchReporter& reporter, ReadMarks& reads) {
  LaunchArrays arrays = arrays_of(launch, setup_);
  Rewind rewind(own_.journal, setup_.heap_before);
  CpuPasses(setup_, launch, arrays, reporter, rewind.exclusive).mark_reads(reads);
}

const ReadMarks* CpuReplays::own_reads(LaunchReporter& reporter) {
  if (!own_reads_ && own_.passes != nullptr && own_.reporter.summary().first_error.empty()) {
    auto reads = std::make_unique<ReadMarks>(own_.launch.sites);
    mark_reads(own_.launch, reporter, *reads);
    own_reads_ = std::move(reads);
  }
  return own_reads_.get();
}

bool CpuReplays::with_own_outputs(Dumped what, const UseOutputs& use) {
  if (!own_.journal.is_whole()) return false;
  if (what == Dumped::Writes) {
    const Rewind rewind(own_.journal, setup_.heap_before);
    use(JournalledOutputs(own_.launch, own_.journal, rewind.exclusive.journal));
    return true;
  }
  const ReadMarks* reads = own_reads(own_.reporter);
  if (reads != nullptr) use(MarkedReads(own_.launch.memory->map(), *reads, *reads));
  return reads != nullptr;
}

void CpuReplays::prepare(ShapeTrial& trial) { trial.arrays = arrays_of(state_of(trial), setup_); }

void CpuReplays::with_trial(ShapeTrial& trial, const UseTrial& use) {
  const LaunchState launch = state_of(trial);
  Rewind rewind(own_.journal, setup_.heap_before);
  CpuPasses passes(setup_, launch, *trial.arrays, trial.reporter, rewind.exclusive);
  if (own_.passes != nullptr) passes.trace_as(*own_.passes);
  use(passes, JournalledOutputs(launch, own_.journal, rewind.exclusive.journal));
}

void CpuReplays::with_reads(ShapeTrial& trial, const UseOutputs& use) {
  const ReadMarks* expected = own_reads(trial.reporter);
  if (expected == nullptr) return;
  ReadMarks actual(own_.launch.sites);
  mark_reads(state_of(trial), trial.reporter, actual);
  use(MarkedReads(own_.launch.memory->map(), *expected, actual));
}

}  // namespace wg::engine::cpu
