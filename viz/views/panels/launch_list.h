// The launches so far, and the host's calls between them.
#pragma once

#include "viz/model/panels/launch_rows.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class LaunchList {
 public:
  void draw(const Frame& frame, Rect area);

 private:
  void update_rows(const Recording& recording);

  std::vector<ListRow> rows_;
  /// The launches, the last one's findings and the host calls after it that rows_ is for.
  std::array<std::size_t, 3> listed_{};
  Scroll scroll_;
  std::uint32_t revealed_launch_ = 0;
};

}  // namespace wg::viz
