#include <cmath>

#include "viz/views/timeline/timeline_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

Color color_of_bar(const Theme& theme, const CallBar& bar, const TimedCall& timed) {
  if (bar.look == CallBar::Look::Trouble) return theme.error;
  if (bar.look == CallBar::Look::Event) return theme.text;
  if (bar.look == CallBar::Look::Range) return theme.owner(3);
  if (bar.look != CallBar::Look::Work || timed.call->kind == HostCallKind::Fill) return theme.control;
  return theme.owner(timed.unit == GpuUnit::CopyIn ? 0 : timed.unit == GpuUnit::CopyOut ? 1 : 2);
}

void paint_bar(const Frame& frame, const CallBar& bar, const TracksLayout::Subject& subject) {
  Canvas& canvas = frame.canvas;
  const Color color = color_of_bar(frame.theme, bar, subject.timeline.calls[bar.index]);
  const bool is_made = subject.current && bar.index <= *subject.current;
  const bool is_solid = is_made && bar.look != CallBar::Look::Wait;
  const Rect rect = bar.rect.w > size::kGap ? bar.rect.inset(1, 0) : bar.rect;
  const Color fill = is_solid ? color : frame.theme.dim(color);
  canvas.fill(rect, fill, size::kCellRadius);
  if (bar.look == CallBar::Look::Wait)
    canvas.hatch(rect, frame.theme.half(color).faded(is_made ? 0.7F : 0.3F), size::kCellRadius);
  if (bar.index == subject.current)
    canvas.outline(bar.rect.inset(-size::kHair), frame.theme.selection, size::kCellRadius, size::kLine);
  if (canvas.text_width(bar.label, font::kSmall) + size::kTight <= rect.w)
    canvas.text(rect, bar.label, font::kSmall, is_made ? frame.theme.ink_on(fill) : frame.theme.muted, Align::Center);
}

/// Dashed, since it is not there.
void paint_missing(const Frame& frame, const OrderArrow& arrow, Rect tracks, bool is_named) {
  constexpr float kDash = 11;
  constexpr std::string_view kLabel = "no order";
  Canvas& canvas = frame.canvas;
  const auto along = [&](float share) {
    return Point{std::lerp(arrow.from.x, arrow.to.x, share), std::lerp(arrow.from.y, arrow.to.y, share)};
  };
  const int parts =
      2 * std::max(1, static_cast<int>(std::hypot(arrow.to.x - arrow.from.x, arrow.to.y - arrow.from.y) / kDash / 2));
  for (int part = 0; part + 2 < parts; part += 2)
    canvas.line(along(fraction(part, parts)), along(fraction(part + 1, parts)), frame.theme.error, size::kTight);
  canvas.arrow(along(fraction(parts - 2, parts)), arrow.to, frame.theme.error, size::kTight);
  if (!is_named) return;
  const float width = canvas.text_width(kLabel, font::kSmallBold) + 2 * size::kGap;
  const float right = std::max(arrow.from.x, arrow.to.x) + size::kPad;
  const float x = right + width <= tracks.right() ? right : std::min(arrow.from.x, arrow.to.x) - size::kPad - width;
  const Rect tag{x, along(0.5F).y - size::kTextRow / 2, width, size::kTextRow};
  canvas.fill(tag, frame.theme.error, size::kRadius);
  canvas.text(tag, kLabel, font::kSmallBold, frame.theme.ink_on(frame.theme.error), Align::Center);
}

}  // namespace

void paint(const Frame& frame, const TracksLayout& layout, const TracksLayout::Subject& subject) {
  Canvas& canvas = frame.canvas;
  for (const TracksLayout::Lane& lane : layout.lanes) {
    canvas.text(lane.label, lane.name, font::kSmall, frame.theme.text);
    canvas.fill(lane.track.inset(0, size::kLine), frame.theme.panel, size::kCellRadius);
    if (lane.starts_group)
      canvas.fill({lane.label.x, lane.label.y - 1, lane.label.w + lane.track.w, size::kHair}, frame.theme.faint);
  }
  for (const TracksLayout::Fold& fold : layout.folds) canvas.hatch(fold.rect, frame.theme.raised);
  for (const CallBar& bar : layout.bars) paint_bar(frame, bar, subject);
  canvas.begin_layer();
  for (const OrderArrow& arrow : layout.arrows) canvas.arrow(arrow.from, arrow.to, frame.theme.text, size::kLine);
  for (const OrderArrow& arrow : layout.missing)
    paint_missing(frame, arrow, layout.tracks, &arrow == layout.missing.data());
}

}  // namespace wg::viz
