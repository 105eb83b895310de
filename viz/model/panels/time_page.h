// The stretch of a timeline that is in sight, and where its times are drawn.
#pragma once

#include <cstdint>
#include <vector>

#include "viz/model/block/event_order.h"
#include "viz/model/geometry.h"

namespace wg::viz {

/// A long launch or trace is shown a page at a time: the one that holds the cursor.
class TimePage {
 public:
  /// `knots` rise from 0 to the duration, and are drawn at equal distances: two make an even axis. `bars` is about how
  /// many a row of the whole timeline has.
  TimePage(Rect area, std::vector<double> knots, std::size_t bars, double cursor);

  [[nodiscard]] Rect area() const { return area_; }
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double start() const { return time_of(static_cast<double>(number_)); }
  [[nodiscard]] double end() const { return time_of(static_cast<double>(number_ + 1)); }
  [[nodiscard]] Rect place(Rect row, Span span) const;
  [[nodiscard]] double time_at(float x) const;

 private:
  /// Positions count pages.
  [[nodiscard]] double position_of(double time) const;
  [[nodiscard]] double time_of(double position) const;

  Rect area_;
  std::vector<double> knots_;
  std::uint64_t count_;
  std::uint64_t number_;
};

/// Knots that give each event of the warp the same width.
[[nodiscard]] std::vector<double> event_knots(const EventOrder& order, std::uint32_t warp);

}  // namespace wg::viz
