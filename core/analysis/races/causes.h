// Groups hazards by the mistake that they come from, and says which cure each mistake needs.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "core/analysis/races/hazards.h"

namespace wg {

struct Cause {
  /// What kind of race it is.
  enum class Pattern : std::uint8_t {
    /// One access must come before the other. Also of all that is no race.
    MissingOrder,
    /// Threads read, change and write one element.
    Counter,
    /// A read of global memory that only decides a branch, against writes of one value.
    Flag,
  };

  /// The one whose threads need the widest cure.
  Hazard shown;
  Pattern pattern = Pattern::MissingOrder;
  /// Those in the user's files.
  std::set<SourceLine> lines;
  /// For a counter: whether lanes of one warp meet at it.
  bool is_within_warps = false;

  [[nodiscard]] bool is_racing_error() const {
    return shown.is_race() && shown.kind != Hazard::Kind::VolatileRace && shown.kind != Hazard::Kind::VolatileFetch &&
           pattern != Pattern::Flag;
  }
  /// Whether it is of the same sort as `other`, and on one of its lines.
  [[nodiscard]] bool overlaps(const Cause& other) const;
};

/// In the order in which they were found. Hazards with no line in the user's files are left out, and so are warnings
/// that a race on the same line explains.
[[nodiscard]] std::vector<Cause> causes_of(const Hazards& hazards, std::span<const Site> sites,
                                           std::span<const Array> arrays);

}  // namespace wg
