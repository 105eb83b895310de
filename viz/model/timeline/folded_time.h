// A run's time along a line, on which long stretches with an idle GPU are drawn short.
#pragma once

#include <vector>

#include "core/speed/timeline/run_timeline.h"

namespace wg::viz {

class FoldedTime {
 public:
  FoldedTime() = default;
  explicit FoldedTime(const RunTimeline& timeline);

  /// From 0 to length(), in nanoseconds outside the folds.
  [[nodiscard]] double place_of(double ns) const;
  [[nodiscard]] double length() const { return place_of(all_.end); }
  /// In order.
  [[nodiscard]] const std::vector<TimeSpan>& folds() const { return folds_; }

 private:
  TimeSpan all_;
  std::vector<TimeSpan> folds_;
  /// Where each begins.
  std::vector<double> places_;
  double fold_length_ = 0;
};

}  // namespace wg::viz
