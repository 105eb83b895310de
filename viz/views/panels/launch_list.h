// The launches so far, and the host's calls between them.
#pragma once

#include <map>

#include "core/explain/headline.h"
#include "viz/model/panels/launch_rows.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

/// headline_of() may take a pass over a launch's traces, so its answers are kept until the recording changes.
class LaunchHeadlines {
 public:
  [[nodiscard]] const Headline& of(const Recording& recording, const Launch& launch);

 private:
  std::uint64_t revision_ = 0;
  std::map<const Launch*, Headline> known_;
};

class LaunchList {
 public:
  void draw(const Frame& frame, Rect area, LaunchHeadlines& headlines);

 private:
  void update_rows(const Recording& recording);

  std::vector<ListRow> rows_;
  /// The launches, the last one's findings and the host calls after it that rows_ is for.
  std::array<std::size_t, 3> listed_{};
  Scroll scroll_;
  std::uint32_t revealed_launch_ = 0;
};

}  // namespace wg::viz
