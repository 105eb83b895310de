// The colour of a cell of the Map, and the key that explains it.
#pragma once

#include "viz/model/map/map_now.h"
#include "viz/model/map/value_scale.h"
#include "viz/render/canvas.h"

namespace wg::viz {

class CellInk {
 public:
  /// All must outlive this.
  CellInk(const Theme& theme, const MapNow& now, const MapArray& array, ValueScale scale);

  [[nodiscard]] const MapArray& array() const { return *array_; }
  [[nodiscard]] ValueScale scale() const { return scale_; }
  [[nodiscard]] MapColoring coloring() const { return coloring_; }
  /// The same for slices that lie behind each other.
  [[nodiscard]] CellInk seen_through() const;
  [[nodiscard]] bool is_seen_through() const { return is_seen_through_; }
  [[nodiscard]] Color of(const CellLook& look) const;
  /// From 0 to 1: the height of a bar that stands for the cell.
  [[nodiscard]] float height_of(const CellLook& look) const;
  /// Cuts the key of the scale off the right of `row`, if there is room.
  void draw_key(Canvas& canvas, Rect& row) const;
  /// The values of the lowest and the highest bar, in the corner of a row of bars.
  void draw_range(Canvas& canvas, Rect row) const;
  /// That of the scale which is nearest to 0.
  [[nodiscard]] std::string shortest_number() const;

 private:
  [[nodiscard]] Color of_value(std::span<const std::uint8_t> bytes) const;
  [[nodiscard]] Color on_ramp(float share) const;

  const Theme* theme_;
  const MapNow* now_;
  const MapArray* array_;
  ValueScale scale_;
  MapColoring coloring_;
  /// Of a picture's red, green and blue at their brightest; 0 for an array that is none.
  double brightest_ = 0;
  bool is_grey_ = false;
  bool is_seen_through_ = false;
};

[[nodiscard]] Color mark_color(const Theme& theme, CellMark mark);
/// Tells a block from those beside and below it.
[[nodiscard]] Color block_color(const Theme& theme, Dim3 grid, std::uint64_t block);

}  // namespace wg::viz
