// The strip over every view that tells of a run's errors and warnings, so that none waits in the drawer.
#pragma once

#include <cstdint>
#include <optional>

#include "viz/views/frame.h"

namespace wg::viz {

class ErrorBanner {
 public:
  /// Cuts it off the top of `area`: the selected launch's gravest finding, and else the first launch with an error.
  /// `is_finding_told` is whether an open finding has a strip of its own.
  void draw(const Frame& frame, Rect& area, bool is_finding_told);

 private:
  void look_for_errors(const Recording& recording);

  std::optional<std::uint64_t> revision_;
  /// 0 for none.
  std::uint32_t first_faulty_launch_ = 0;
};

}  // namespace wg::viz
