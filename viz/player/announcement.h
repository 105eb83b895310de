// A line that is shown over any screen for a few seconds.
#pragma once

#include "core/explain/headline.h"
#include "viz/render/canvas.h"

namespace wg::viz {

class Announcement {
 public:
  void show(Headline news);
  void advance(double seconds) { seconds_left_ -= seconds; }
  [[nodiscard]] bool is_shown() const { return seconds_left_ > 0; }
  void draw(Canvas& canvas) const;

 private:
  Headline news_;
  double seconds_left_ = 0;
};

}  // namespace wg::viz
