// The source lines at which a launch wastes enough traffic or lanes to be worth a word.
// docs/reference/advice.md has the rules.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "core/trace/lanes.h"
#include "core/trace/recording.h"

namespace wg {

enum class WasteKind { Uncoalesced, BankConflict, Divergence, LocalMemory };

struct Waste {
  /// A traced event that shows it best.
  struct Example {
    const BlockTrace* trace = nullptr;
    EventId id;
  };

  WasteKind kind = WasteKind::Uncoalesced;
  /// Of local memory, which is one matter for the whole kernel: its dearest line.
  SourceLine line;
  std::vector<std::uint32_t> sites;
  Tally tally;  ///< Of those sites, over all threads.
  std::optional<Example> example;

  /// None for divergence.
  [[nodiscard]] Space space() const;
  /// Sectors, wavefronts, or passes of a warp with lanes switched off, that need not have been.
  [[nodiscard]] std::uint64_t amount() const;
};

/// The largest first. The launch must have complete counts.
[[nodiscard]] std::vector<Waste> find_waste(const Kernel& kernel, const Launch& launch);

}  // namespace wg
