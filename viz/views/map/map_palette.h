// What the Map's pictures of whole arrays keep between frames.
#pragma once

#include <memory>
#include <optional>

#include "viz/model/map/value_scale.h"
#include "viz/views/map/cell_painter.h"

namespace wg::viz {

class MapPalette {
 public:
  /// Both last for the frame.
  [[nodiscard]] MapNow now(const Frame& frame);
  [[nodiscard]] MapBrush brush(const Frame& frame, const MapNow& now);

 private:
  /// The revisions of the subject and the steps that the rest is of.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> made_for_;
  std::unique_ptr<ThreadIndex> threads_;
  /// One for each of the subject's arrays.
  std::vector<ValueScale> scales_;
  ValueScales known_scales_;
  CellBitmaps bitmaps_;
};

}  // namespace wg::viz
