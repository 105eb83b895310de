// The launches so far, the buttons that move the program on, and what it is doing now.
#pragma once

#include "viz/model/panels/launch_rows.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class LaunchList {
 public:
  /// Cuts its room off the top of `column`. `typed` is a launch number that is being typed.
  void draw(const Frame& frame, Rect& column, std::string_view typed);

 private:
  void update_rows(const Recording& recording);

  std::vector<ListRow> rows_;
  /// The launches, the last one's findings and the host calls after it that rows_ is for.
  std::array<std::size_t, 3> listed_{};
  Scroll scroll_;
  std::uint32_t revealed_launch_ = 0;
};

}  // namespace wg::viz
