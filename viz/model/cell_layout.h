// Places the members of a 1-, 2- or 3-D shape (a grid's blocks, a block's threads) as cells in an area.
#pragma once

#include <cstdint>
#include <optional>

#include "core/trace/values.h"
#include "viz/model/geometry.h"

namespace wg::viz {

struct CellLimits {
  float min_pitch = 5;                     ///< Members share cells rather than get smaller than this.
  float max_pitch = 64;                    ///< Of the shorter side.
  float max_stretch = 1;                   ///< The longer side of a cell over the shorter.
  float pixel = 1;                         ///< Pitches are multiples of this, so that all cells come out alike.
  float slice_label = 0;                   ///< Room above each slice of a 3-D shape.
  std::uint32_t longest_line = kWarpSize;  ///< A 1-D shape with more members is wrapped.
};

/// A 2-D shape keeps its rows, and a 3-D one is drawn slice by slice. A 1-D shape, or one too thin or deep for that,
/// is wrapped in index order. The number of cells is bounded by the area, not by the shape.
class CellLayout {
 public:
  /// The shape must not be empty.
  CellLayout(Dim3 shape, Rect area, const CellLimits& limits);

  bool operator==(const CellLayout&) const = default;

  [[nodiscard]] std::uint32_t cell_count() const { return cell_count_; }
  [[nodiscard]] std::uint64_t members_per_cell() const { return bin_x_ * bin_y_; }
  [[nodiscard]] bool wrapped() const { return wrapped_; }
  [[nodiscard]] std::uint32_t columns() const { return columns_; }
  [[nodiscard]] Point pitch() const { return {pitch_x_, pitch_y_}; }
  [[nodiscard]] Rect bounds() const;

  [[nodiscard]] std::uint32_t slice_count() const { return slices_; }
  [[nodiscard]] Rect slice_rect(std::uint32_t slice) const;

  /// Without the gap to its neighbours.
  [[nodiscard]] Rect cell_rect(std::uint32_t cell) const;
  [[nodiscard]] std::uint32_t cell_of(std::uint64_t member) const;
  /// The first member of the cell under a point.
  [[nodiscard]] std::optional<std::uint64_t> member_at(Point point) const;

 private:
  bool keep_shape(const CellLimits& limits);
  void wrap(const CellLimits& limits);
  void set_pitch(Point room, const CellLimits& limits);

  Dim3 shape_;
  Rect area_;
  bool wrapped_ = false;
  std::uint64_t bin_x_ = 1;
  std::uint64_t bin_y_ = 1;
  std::uint32_t columns_ = 1;
  std::uint32_t rows_ = 1;
  std::uint32_t slices_ = 1;
  std::uint32_t slice_columns_ = 1;
  std::uint32_t cell_count_ = 0;
  float slice_label_ = 0;
  float pitch_x_ = 0;
  float pitch_y_ = 0;
  float gap_x_ = 0;
  float gap_y_ = 0;
};

[[nodiscard]] constexpr bool is_line(Dim3 block) { return block.x == block.volume(); }
/// Those of the last warp that have no thread.
[[nodiscard]] constexpr std::uint32_t idle_lanes(Dim3 block) {
  return (kWarpSize - block.volume() % kWarpSize) % kWarpSize;
}
[[nodiscard]] constexpr std::uint32_t threads_in_warp(Dim3 block, std::uint32_t warp) {
  return kWarpSize - (warp + 1 == warps_in(block) ? idle_lanes(block) : 0);
}
/// A 1-D block is drawn one warp to a row.
[[nodiscard]] constexpr Dim3 drawn_shape(Dim3 block) {
  return is_line(block) ? Dim3{kWarpSize, warps_in(block), 1} : block;
}
/// For the cells of drawn_shape(block). Empty over an idle lane.
[[nodiscard]] std::optional<std::uint32_t> block_thread_at(const CellLayout& cells, Dim3 block, Point point);

/// Equal tiles that fill an area, row by row.
struct Tiling {
  std::uint32_t columns = 1;
  std::uint32_t rows = 1;

  /// The tiling whose tiles come closest to `aspect` (width over height) with the fewest left empty.
  [[nodiscard]] static Tiling fit(std::uint32_t count, Rect area, float aspect);

  [[nodiscard]] Rect tile(Rect area, std::uint32_t index, float gap) const;
  /// Empty in a gap.
  [[nodiscard]] std::optional<std::uint32_t> tile_at(Rect area, Point point, float gap) const;
};

}  // namespace wg::viz
