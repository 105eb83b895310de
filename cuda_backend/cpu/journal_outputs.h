// What the program's own launch and a trial have written and read, as the CPU engine keeps it.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda_backend/cpu/execute/checks/read_marks.h"
#include "cuda_backend/cpu/execute/state.h"
#include "cuda_backend/engine/verdicts/verdict.h"

namespace wg::engine::cpu {

/// Memory holds the trial's output. The journal of the program's own launch holds that launch's, having been undone,
/// and the trial's journal holds the inputs.
class JournalledOutputs final : public Outputs {
 public:
  JournalledOutputs(const LaunchState& launch, const UndoJournal& own, const UndoJournal& trial)
      : launch_(launch), own_(own), trial_(trial) {}

  [[nodiscard]] std::vector<Allocation> written() const override;
  void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first, std::uint64_t end,
             const Visit& visit) const override;

 private:
  const LaunchState& launch_;
  const UndoJournal& own_;
  const UndoJournal& trial_;
};

class MarkedReads final : public Outputs {
 public:
  MarkedReads(const MemoryMap& memory, const ReadMarks& own, const ReadMarks& trial)
      : memory_(memory), own_(own), trial_(trial) {}

  [[nodiscard]] std::vector<Allocation> written() const override;
  void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first, std::uint64_t end,
             const Visit& visit) const override;

 private:
  const MemoryMap& memory_;
  const ReadMarks& own_;
  const ReadMarks& trial_;
};

}  // namespace wg::engine::cpu
