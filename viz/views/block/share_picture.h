// A block's share of each global array: where in the array it lies, and which of its sectors have been touched so far.
#pragma once

#include <array>

#include "viz/model/block/share_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

class SharePicture {
 public:
  /// The block must have a trace.
  void draw(const Frame& frame, Rect area);

 private:
  static constexpr std::size_t kMaxShares = 4;

  std::array<ShareSummary, kMaxShares> summaries_;
};

}  // namespace wg::viz
