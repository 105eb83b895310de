#include "cuda_backend/cpu/launch_replays.h"

#include <cstring>

#include "cuda_backend/engine/verdicts/memory_dump.h"
#include "cuda_backend/engine/verdicts/objections.h"

namespace wg::engine::cpu {
namespace {

/// Memory holds the trial's output. The journal of the program's own launch holds that launch's, having been undone,
/// and the trial's journal holds the inputs.
class JournalledOutputs final : public Outputs {
 public:
  JournalledOutputs(const LaunchState& launch, const UndoJournal& own, const UndoJournal& trial)
      : launch_(launch), own_(own), trial_(trial) {}

  [[nodiscard]] std::vector<Allocation> written() const override {
    std::vector<Allocation> found;
    for (const auto& [base, allocation] : launch_.memory->map().by_base()) {
      const Region& region = *launch_.memory->find(base);
      if (base != launch_.workspace && (own_.touches(region) || trial_.touches(region))) found.push_back(allocation);
    }
    return found;
  }

  void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first, std::uint64_t end,
             const Visit& visit) const override {
    const Region& region = *launch_.memory->find(array.base);
    while (first < end) {
      const std::span<std::byte> place = UndoJournal::chunk_at(region, region.data + first * layout.bytes);
      const std::uint64_t chunk_end =
          std::min(end, (place.data() + place.size() - region.data) / std::uint64_t{layout.bytes});
      const UndoJournal::Chunk* own = own_.find(place.data());
      const UndoJournal::Chunk* trial = trial_.find(place.data());
      const UndoJournal::Chunk* before = own != nullptr ? own : trial;
      for (; before != nullptr && first < chunk_end; ++first) {
        const std::byte* at = region.data + first * layout.bytes;
        probes::Element expected{.written = own != nullptr ? own->written_at(at, layout.bytes) : 0};
        probes::Element actual{.written = trial != nullptr ? trial->written_at(at, layout.bytes) : 0};
        if (!before->bytes.empty()) std::memcpy(&expected.bits, &before->bytes[at - place.data()], layout.bytes);
        std::memcpy(&actual.bits, at, layout.bytes);
        visit(first, expected, actual);
      }
      first = chunk_end;
    }
  }

 private:
  const LaunchState& launch_;
  const UndoJournal& own_;
  const UndoJournal& trial_;
};

class MarkedReads final : public Outputs {
 public:
  MarkedReads(const MemoryMap& memory, const ReadMarks& own, const ReadMarks& trial)
      : memory_(memory), own_(own), trial_(trial) {}

  [[nodiscard]] std::vector<Allocation> written() const override {
    std::vector<Allocation> found;
    for (const auto& [base, allocation] : memory_.by_base()) {
      if (own_.touches(base)) found.push_back(allocation);
    }
    return found;
  }

  void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first, std::uint64_t end,
             const Visit& visit) const override {
    for (; first < end; ++first) {
      visit(first, {.written = own_.read_at(array.base, first * layout.bytes, layout.bytes)},
            {.written = trial_.read_at(array.base, first * layout.bytes, layout.bytes)});
    }
  }

 private:
  const MemoryMap& memory_;
  const ReadMarks& own_;
  const ReadMarks& trial_;
};

}  // namespace

LaunchArrays arrays_of(const LaunchState& launch, const KernelPlan& plan, void* const* arguments) {
  LaunchArrays arrays(plan, arguments, launch.memory->map());
  for (std::size_t i = 0; i < plan.variables.size(); ++i) {
    arrays.add_variable(*plan.variables[i].array, launch.program->variable_addresses.at(i),
                        launch.shape.dynamic_shared_bytes);
  }
  return arrays;
}

LaunchState LaunchReplays::state_of(const ShapeTrial& trial) const {
  if (!own_.journal.is_whole()) throw std::runtime_error("the launch " + std::string(own_.journal.reason()));
  LaunchState launch = own_.launch;
  launch.shape = trial.shape;
  launch.blocks_per_sm = trial.blocks_per_sm;
  return launch;
}

void LaunchReplays::trace(std::uint64_t block) {
  if (own_.run != nullptr) own_.run->trace_on_request(block);
}

void LaunchReplays::mark_reads(const LaunchState& launch, LaunchFeed& feed, ReadMarks& reads) {
  LaunchArrays arrays = arrays_of(launch, own_.plan, own_.arguments);
  Rewind rewind(own_.journal, own_.heap_before);
  LaunchRun(launch, own_.plan, arrays, feed, rewind.exclusive, own_.heap_before, true).mark_reads(reads);
}

const ReadMarks* LaunchReplays::own_reads(LaunchFeed& feed) {
  if (!own_reads_ && own_.run != nullptr && own_.feed.summary().first_error.empty()) {
    auto reads = std::make_unique<ReadMarks>(own_.launch.sites);
    mark_reads(own_.launch, feed, *reads);
    own_reads_ = std::move(reads);
  }
  return own_reads_.get();
}

void LaunchReplays::dump() {
  if (!own_.journal.is_whole()) return;
  {
    const Rewind rewind(own_.journal, own_.heap_before);
    dump_output(JournalledOutputs(own_.launch, own_.journal, rewind.exclusive.journal), Dumped::Writes);
  }
  if (const ReadMarks* reads = can_reorder(*own_.plan.kernel) ? own_reads(own_.feed) : nullptr)
    dump_output(MarkedReads(own_.launch.memory->map(), *reads, *reads), Dumped::Reads);
}

Verdict LaunchReplays::run(ShapeTrial& trial) {
  const LaunchState launch = state_of(trial);
  const Kernel& kernel = *own_.plan.kernel;
  LaunchArrays& arrays = trial.arrays.emplace(arrays_of(launch, own_.plan, own_.arguments));
  std::optional<Judgement> judgement;
  {
    Rewind rewind(own_.journal, own_.heap_before);
    LaunchRun run(launch, own_.plan, arrays, trial.feed, rewind.exclusive, own_.heap_before, true);
    std::ignore = run.run(0);
    if (const std::string& error = trial.feed.summary().first_error; !error.empty()) return failed_verdict(error);
    const auto own_findings = own_.run != nullptr ? own_.run->hazard_findings() : std::span<const Finding>();
    if (const auto objection = objection_to(kernel, run.hazard_findings(), own_findings))
      return failed_verdict(*objection);
    const JournalledOutputs outputs(launch, own_.journal, rewind.exclusive.journal);
    for (const Allocation& allocation : outputs.written()) arrays.add(allocation);
    judgement.emplace(outputs, kernel, own_.feed.summary(), arrays.list(), "shape");
    if (own_.run != nullptr)
      judgement->weigh_loose_ends(own_.run->loose_ends(), run.loose_ends(), own_.launch.shape.grid);
  }
  if (const ReadMarks* expected = judgement->depends_on_reads() ? own_reads(trial.feed) : nullptr) {
    ReadMarks actual(launch.sites);
    mark_reads(launch, trial.feed, actual);
    const MarkedReads reads(launch.memory->map(), *expected, actual);
    for (const Allocation& allocation : reads.written()) arrays.add(allocation);
    judgement->weigh_reads(reads, arrays.list());
  }
  trial.feed.send_arrays(arrays);
  return judgement->verdict();
}

void LaunchReplays::trace(ShapeTrial& trial, std::uint64_t block) {
  const LaunchState launch = state_of(trial);
  Rewind rewind(own_.journal, own_.heap_before);
  LaunchRun(launch, own_.plan, *trial.arrays, trial.feed, rewind.exclusive, own_.heap_before, true)
      .trace_only(block, own_.run != nullptr && own_.run->traces_blocks_alone());
}

}  // namespace wg::engine::cpu
