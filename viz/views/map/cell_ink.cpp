#include "viz/views/map/cell_ink.h"

#include <fmt/format.h>

#include <cmath>

#include "core/analysis/arrays/components.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kKeyWidth = 110;
constexpr int kKeySteps = 22;
constexpr Color kBlack = Color::hex(0x000000);
constexpr Color kWhite = Color::hex(0xFFFFFF);

std::string key_number(double number) {
  return std::abs(number) < 1e7 && number == std::round(number) ? fmt::format("{:.0f}", number)
                                                                : fmt::format("{:.3g}", number);
}

}  // namespace

CellInk::CellInk(const Theme& theme, const MapNow& now, const MapArray& array, ValueScale scale)
    : theme_(&theme), now_(&now), array_(&array), scale_(scale), coloring_(now.navigator().map().coloring()) {
  const Field& first = array.fields.front();
  const bool is_plane = array.geometry.rank == 2;
  const bool has_light = is_plane && (array.fields.size() == 3 || array.fields.size() == 4) &&
                         first.value_type == ValueType::Float && scale.low >= 0 && scale.high <= 1;
  brightest_ = is_colour(array.array) ? UINT8_MAX : has_light ? 1 : 0;
  constexpr std::uint64_t kLeastPixels = 1024;
  is_grey_ = is_plane && array.geometry.cell_bytes == 1 && first.value_type != ValueType::Signed &&
             array.geometry.cells() >= kLeastPixels;
  // A photograph keeps its own greys, so that a filter is seen to darken it.
  constexpr double kLeastPhotoRange = 64;
  if (is_grey_ && !scale.is_curved && scale.high > kLeastPhotoRange) scale_ = {0, UINT8_MAX};
}

CellInk CellInk::seen_through() const {
  CellInk ink = *this;
  ink.is_seen_through_ = true;
  return ink;
}

Color CellInk::on_ramp(float share) const {
  if (is_grey_ && coloring_ == MapColoring::Value) return kBlack.toward(kWhite, share);
  const Color strong = coloring_ == MapColoring::Reads ? theme_->working : theme_->of(array_->array.space);
  constexpr float kStrongAt = 0.68F;
  return share < kStrongAt ? theme_->background.toward(strong, 0.2F + 0.8F * share / kStrongAt)
                           : strong.toward(theme_->text, 0.8F * (share - kStrongAt) / (1 - kStrongAt));
}

Color CellInk::of_value(std::span<const std::uint8_t> bytes) const {
  const auto number = [&](std::size_t field) { return field_number(array_->fields[field], bytes); };
  if (brightest_ > 0) {
    const auto level = [&](std::size_t field) {
      const double share = number(field) / brightest_;
      return static_cast<std::uint8_t>(share > 0 ? std::min(share, 1.0) * UINT8_MAX : 0);
    };
    return {level(0), level(1), level(2)};
  }
  const double value = number(0);
  return std::isnan(value) ? theme_->error : on_ramp(scale_.share(value));
}

Color CellInk::of(const CellLook& look) const {
  if (coloring_ == MapColoring::Value) return look.fill == CellLook::Fill::Value ? of_value(look.bytes) : theme_->panel;
  if (coloring_ == MapColoring::Reads) return look.facts.reads == 0 ? theme_->panel : on_ramp(height_of(look));
  if (!look.owner || look.is_pending) return theme_->panel;
  const LaunchBegin& begin = now_->begin();
  if (coloring_ == MapColoring::Block) return block_color(*theme_, begin.grid, look.owner->block);
  if (coloring_ == MapColoring::Warp)
    return theme_->owner(look.owner->block * warps_in(begin.block) + look.owner->thread / kWarpSize);
  const std::optional<std::uint32_t> sm = now_->sm_of(look.owner->block);
  // There are more SMs than colours, so every seventh is another shade.
  constexpr std::uint32_t kShades = 3;
  const auto shade = static_cast<float>(sm.value_or(0) / theme_->owners.size() % kShades);
  return sm ? theme_->owner(*sm).toward(theme_->background, shade / 5) : theme_->panel;
}

float CellInk::height_of(const CellLook& look) const {
  if (coloring_ == MapColoring::Reads) return fraction(look.facts.reads, array_->census.most_reads);
  if (coloring_ != MapColoring::Value || look.fill != CellLook::Fill::Value || brightest_ > 0) return 1;
  const double value = field_number(array_->fields.front(), look.bytes);
  return std::isfinite(value) ? ValueScale{scale_.low, scale_.high}.share(value) : 1;
}

void CellInk::draw_key(Canvas& canvas, Rect& row) const {
  const bool by_reads = coloring_ == MapColoring::Reads;
  const ValueScale scale = by_reads ? ValueScale{0, static_cast<double>(array_->census.most_reads)} : scale_;
  if ((!by_reads && (coloring_ != MapColoring::Value || brightest_ > 0)) || scale.high <= scale.low) return;
  const std::string low = key_number(scale.low);
  const std::string high = by_reads ? counted(array_->census.most_reads, "read") : key_number(scale.high);
  const float low_width = canvas.text_width(low, font::kSmall) + size::kGap;
  const float high_width = canvas.text_width(high, font::kSmall) + size::kGap;
  if (row.w < low_width + kKeyWidth + high_width + size::kPad) return;
  canvas.text(row.cut_right(high_width), high, font::kSmall, theme_->muted, Align::Right);
  const Rect bar = row.cut_right(kKeyWidth).inset(0, (row.h - size::kPad) / 2);
  for (int step = 0; step < kKeySteps; ++step) {
    const double value = std::lerp(scale.low, scale.high, step / (kKeySteps - 1.0));
    canvas.fill(bar.column(static_cast<float>(step), kKeySteps), on_ramp(scale.share(value)));
  }
  canvas.text(row.cut_right(low_width), low, font::kSmall, theme_->muted);
}

void CellInk::draw_range(Canvas& canvas, Rect row) const {
  if (coloring_ != MapColoring::Value || brightest_ > 0 || scale_.high <= scale_.low) return;
  const std::string range = fmt::format("values from {} to {}", key_number(scale_.low), key_number(scale_.high));
  const Rect tag = row.cut_top(size::kTextRow).cut_left(canvas.text_width(range, font::kSmall) + size::kPad);
  canvas.fill(tag, theme_->background.faded(0.8F));
  canvas.text(tag, range, font::kSmall, theme_->text, Align::Center);
}

std::string CellInk::shortest_number() const { return key_number(std::min(std::max(0.0, scale_.low), scale_.high)); }

Color mark_color(const Theme& theme, CellMark mark) {
  if (mark >= CellMark::Contested) return theme.error;
  if (mark == CellMark::Kept) return theme.muted;
  return mark == CellMark::Unread ? theme.constant : mark == CellMark::Skipped ? theme.waste : theme.warning;
}

Color block_color(const Theme& theme, Dim3 grid, std::uint64_t block) {
  const Dim3 at = grid.position_of(block);
  return theme.owner(std::uint64_t{at.x} + 3 * std::uint64_t{at.y} + 2 * std::uint64_t{at.z});
}

}  // namespace wg::viz
