// Counts the values that threads of a block leave in shared memory, and that no other thread reads. A reduction has
// one, its result. One whose halving skips an element has more, even where that happens not to change the result.
#pragma once

#include <cstdint>
#include <map>

#include "core/analysis/races/line_history.h"

namespace wg {

class LooseEnds {
 public:
  void enter(const WarpAccess& access, const SyncRule& rule, std::uint32_t warp);
  /// 0 for a block that has made more requests than a reduction does.
  [[nodiscard]] std::size_t count() const { return requests_ > kMostRequests ? 0 : writers_.size(); }

 private:
  static constexpr std::uint64_t kMostRequests = 2048;

  std::uint64_t requests_ = 0;
  /// The thread, by the address of each.
  std::map<std::uint64_t, std::uint32_t> writers_;
};

}  // namespace wg
