#include "viz/model/cell_layout.h"

#include <cmath>
#include <limits>

namespace wg::viz {
namespace {

constexpr std::uint32_t kMaxSlices = 64;
/// With more slices than this, labels would take the room of the cells.
constexpr std::uint32_t kMaxLabelledSlices = 16;
constexpr float kSliceGap = 10;
constexpr float kMaxGapPixels = 4;
/// A picture this many times wider than high, or the reverse, is better wrapped.
constexpr std::uint32_t kMaxThinness = 64;

}  // namespace

CellLayout::CellLayout(Dim3 shape, Rect area, const CellLimits& limits) : shape_(shape), area_(area) {
  area_.w = std::max(area_.w, limits.min_pitch);
  area_.h = std::max(area_.h, limits.min_pitch);
  if (!keep_shape(limits)) wrap(limits);
}

bool CellLayout::keep_shape(const CellLimits& limits) {
  if (shape_.z > kMaxSlices) return false;
  const float label = shape_.z > 1 && shape_.z <= kMaxLabelledSlices ? limits.slice_label : 0;
  Point room;
  float best = 0;
  std::uint32_t best_columns = 1;
  for (std::uint32_t columns = 1; columns <= shape_.z; ++columns) {
    const Rect tile = area_.column(0, columns, kSliceGap).row(0, divide_up(shape_.z, columns), kSliceGap);
    const float pitch = std::min(tile.w / shape_.x, (tile.h - label) / shape_.y);
    if (pitch <= best) continue;
    best = pitch;
    best_columns = columns;
    room = {tile.w, tile.h - label};
  }
  if (std::min(room.x, room.y) < limits.min_pitch) return false;
  const bool fits = room.x / shape_.x >= limits.min_pitch && room.y / shape_.y >= limits.min_pitch;
  const bool thin = std::max(shape_.x, shape_.y) / std::min(shape_.x, shape_.y) > kMaxThinness;
  const bool long_line = shape_.y == 1 && shape_.z == 1 && shape_.x > limits.longest_line;
  if (long_line || (thin && !fits)) return false;

  if (!fits) bin_x_ = bin_y_ = static_cast<std::uint64_t>(std::ceil(limits.min_pitch / best));
  columns_ = divide_up(shape_.x, bin_x_);
  rows_ = divide_up(shape_.y, bin_y_);
  slices_ = shape_.z;
  slice_columns_ = best_columns;
  slice_label_ = label;
  cell_count_ = columns_ * rows_ * slices_;
  set_pitch(room, limits);
  return true;
}

void CellLayout::wrap(const CellLimits& limits) {
  wrapped_ = true;
  const auto max_columns = static_cast<std::uint32_t>(area_.w / limits.min_pitch);
  const auto max_rows = static_cast<std::uint32_t>(area_.h / limits.min_pitch);
  bin_x_ = divide_up(shape_.volume(), std::uint64_t{max_columns} * max_rows);
  cell_count_ = divide_up(shape_.volume(), bin_x_);
  const auto try_columns = [&](std::uint32_t columns) {
    columns_ = columns;
    rows_ = divide_up(cell_count_, columns);
    set_pitch({area_.w, area_.h}, limits);
    // Full rows, and round ones, are easier to count.
    const float tidiness = (cell_count_ % columns == 0 ? 1.4F : 1) * (columns % 8 == 0 || columns % 10 == 0 ? 1.2F : 1);
    return rows_ <= max_rows ? pitch_x_ * pitch_y_ * tidiness : 0;
  };
  float best = 0;
  std::uint32_t best_columns = 1;
  for (std::uint32_t columns = 1; columns <= std::min(max_columns, cell_count_); ++columns) {
    const float score = try_columns(columns);
    if (score < best) continue;
    best = score;
    best_columns = columns;
  }
  try_columns(best_columns);
}

void CellLayout::set_pitch(Point room, const CellLimits& limits) {
  const float shorter = std::min({room.x / columns_, room.y / rows_, limits.max_pitch});
  const auto snapped = [&](float available) {
    const float pitch = std::min(available, shorter * limits.max_stretch);
    return std::max(1.0F, std::floor(pitch / limits.pixel)) * limits.pixel;
  };
  pitch_x_ = snapped(room.x / columns_);
  pitch_y_ = snapped(room.y / rows_);
  const float gap =
      std::clamp(std::floor(std::min(pitch_x_, pitch_y_) / limits.pixel / 7), 1.0F, kMaxGapPixels) * limits.pixel;
  // A gap would take half of a two-pixel cell.
  gap_x_ = pitch_x_ > 2.5F * limits.pixel ? gap : 0;
  gap_y_ = pitch_y_ > 2.5F * limits.pixel ? gap : 0;
}

Rect CellLayout::slice_rect(std::uint32_t slice) const {
  const float w = columns_ * pitch_x_;
  const float h = rows_ * pitch_y_;
  const std::uint32_t row = slice / slice_columns_;
  return {area_.x + (slice % slice_columns_) * (w + kSliceGap),
          area_.y + slice_label_ + row * (h + slice_label_ + kSliceGap), w, h};
}

Rect CellLayout::bounds() const {
  return {area_.x, area_.y, slice_rect(slice_columns_ - 1).right() - area_.x,
          slice_rect(slices_ - 1).bottom() - area_.y};
}

Rect CellLayout::cell_rect(std::uint32_t cell) const {
  const Dim3 at = Dim3{columns_, rows_, slices_}.position_of(cell);
  const Rect slice = slice_rect(at.z);
  return {slice.x + at.x * pitch_x_, slice.y + at.y * pitch_y_, pitch_x_ - gap_x_, pitch_y_ - gap_y_};
}

std::uint32_t CellLayout::cell_of(std::uint64_t member) const {
  if (wrapped_) return member / bin_x_;
  const Dim3 at = shape_.position_of(member);
  return (std::uint64_t{at.z} * rows_ + at.y / bin_y_) * columns_ + at.x / bin_x_;
}

std::optional<std::uint64_t> CellLayout::member_at(Point point) const {
  for (std::uint32_t slice = 0; slice < slices_; ++slice) {
    const Rect rect = slice_rect(slice);
    if (!rect.contains(point)) continue;
    const std::uint64_t column = std::min(columns_ - 1, static_cast<std::uint32_t>((point.x - rect.x) / pitch_x_));
    const std::uint64_t row = std::min(rows_ - 1, static_cast<std::uint32_t>((point.y - rect.y) / pitch_y_));
    if (!wrapped_) return (std::uint64_t{slice} * shape_.y + row * bin_y_) * shape_.x + column * bin_x_;
    if (row * columns_ + column < cell_count_) return (row * columns_ + column) * bin_x_;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> block_thread_at(const CellLayout& cells, Dim3 block, Point point) {
  const std::optional<std::uint64_t> member = cells.member_at(point);
  if (!member || *member >= block.volume()) return std::nullopt;
  return static_cast<std::uint32_t>(*member);
}

Tiling Tiling::fit(std::uint32_t count, Rect area, float aspect) {
  Tiling best;
  float least = std::numeric_limits<float>::max();
  for (std::uint32_t rows = 1; rows <= count; ++rows) {
    const auto columns = static_cast<std::uint32_t>(divide_up(count, rows));
    const float distortion = std::abs(std::log(area.w / columns / (area.h / rows) / aspect));
    const float badness =
        distortion + (columns * rows == count ? 0 : 0.4F) + 8 * fraction(columns * rows - count, count);
    if (badness >= least) continue;
    least = badness;
    best = {columns, rows};
  }
  return best;
}

Rect Tiling::tile(Rect area, std::uint32_t index, float gap) const {
  const std::uint32_t row = index / columns;
  return area.column(index % columns, columns, gap).row(row, rows, gap);
}

std::optional<std::uint32_t> Tiling::tile_at(Rect area, Point point, float gap) const {
  const auto column = CellRow{area, columns, gap}.cell_at(point);
  if (!column) return std::nullopt;
  const auto row = index_at(point, rows, [&](std::uint32_t index) { return area.row(index, rows, gap); });
  return row ? std::optional(*row * columns + *column) : std::nullopt;
}

}  // namespace wg::viz
