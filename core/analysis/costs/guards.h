// Tells the branches that only stop threads past the data's end, and so waste nothing, from real divergence.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "core/analysis/costs/totals.h"
#include "core/trace/recording.h"

namespace wg {

/// A launch this small is made to be looked at, so the lanes that its blocks leave idle are no waste.
[[nodiscard]] bool is_blackboard_sized(const LaunchBegin& begin);

/// A branch is a guard if the lanes that it stops do nothing while the others go on to the data, and if those others
/// make one box, or one run, that starts in the corner of the grid. In a loop, its last turn may stop more of them.
/// This is judged from the traced blocks, and the counts must allow that the other blocks do the same.
class Guards {
 public:
  /// It takes a pass over the launch's traces, unless no warp splits.
  Guards(const Kernel& kernel, const Launch& launch);

  /// False for a branch of which no copy ever splits a warp.
  [[nodiscard]] bool has(std::uint32_t site) const { return sites_.contains(site); }
  /// The part of Totals::branch.cost that is theirs: of the launch, or of one line.
  [[nodiscard]] std::uint64_t splits() const;
  [[nodiscard]] std::uint64_t splits_at(SourceLine line) const;

 private:
  std::set<std::uint32_t> sites_;
  std::map<SourceLine, std::uint64_t> splits_;
};

}  // namespace wg
