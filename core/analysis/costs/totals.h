// Sums a launch's per-site counters, over the launch and by source line.
#pragma once

#include <compare>
#include <cstdint>
#include <map>

#include "core/trace/events.h"

namespace wg {

struct Totals {
  Tally global_load;
  Tally global_store;
  Tally global_atomic;
  Tally local_load;
  Tally local_store;
  Tally constant_load;
  Tally shared_load;
  Tally shared_store;
  Tally shared_atomic;
  /// Any access to the shared memory of another block.
  Tally cluster_shared;
  Tally bulk_copy;
  Tally matrix;
  Tally texel;
  Tally branch;
  Tally barrier;
  Tally shuffle;

  void add(SiteKind kind, Space space, const Tally& tally);

  /// Loads, stores and atomics together, as Nsight Compute sums them.
  [[nodiscard]] Tally shared() const;
  [[nodiscard]] std::uint64_t global_sectors() const {
    return global_load.cost + global_store.cost + global_atomic.cost;
  }
};

struct SourceLine {
  std::int32_t file = -1;
  std::uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

[[nodiscard]] Totals totals_of(const Kernel& kernel, const Counts& counts);

/// Only lines with something to show. Code outside the user's files is under file -1, line 0.
[[nodiscard]] std::map<SourceLine, Totals> totals_by_line(const Kernel& kernel, const Counts& counts);

}  // namespace wg
