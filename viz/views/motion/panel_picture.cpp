#include "viz/views/motion/panel_picture.h"

#include <algorithm>
#include <vector>

#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The whole array in small, with the part that is shown.
void paint_locator(const Frame& frame, const CellPanel& panel, Rect room) {
  const Rect whole = room.centered(room.h, panel.is_line ? size::kGap : room.h).inset(size::kLine);
  frame.canvas.outline(whole.inset(-size::kHair), frame.theme.muted, 0, size::kHair);
  const Spot size = panel.window.size();
  const Point part{std::max(size::kTight, whole.w * fraction(size.x, panel.whole.x)),
                   std::min(whole.h, std::max(size::kTight, whole.h * fraction(size.y, panel.whole.y)))};
  frame.canvas.fill(
      {whole.x + (whole.w - part.x) * fraction(panel.window.low.x, panel.whole.x - size.x),
       whole.y + (whole.h - part.y) * fraction(panel.window.low.y, panel.whole.y - size.y), part.x, part.y},
      frame.theme.of(panel.space));
}

Color cell_color(const Theme& theme, const CellPanel& panel, const PanelCell& cell) {
  const Color hue = cell.is_halo ? theme.of(panel.space).toward(theme.keyword, 0.85F) : theme.of(panel.space);
  if (cell.state == CellContent::State::Unknown) return cell.is_lit ? theme.half(hue) : theme.panel;
  if (cell.is_filler) return theme.half(theme.control);
  const bool has_numbers = panel.font.size > 0;
  if (cell.is_lit) return theme.background.toward(hue, has_numbers ? 0.88F : 0.5F + 0.5F * cell.shade);
  return theme.background.toward(hue, has_numbers ? 0.18F : 0.12F + 0.16F * cell.shade);
}

void paint_cell(const Frame& frame, const CellPanel& panel, const PanelCell& cell) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Rect rect = cell.rect.inset(panel.pitch.y >= 20 ? size::kHair : panel.pitch.y >= 8 ? 0.7F : 0);
  if (cell.is_read_unwritten || cell.is_read_early) {
    canvas.fill(rect, theme.dim(theme.error), size::kCellRadius);
    canvas.outline(rect, theme.error, size::kCellRadius, size::kLine);
    if (panel.font.size > 0)
      paint_number(frame, rect, cell.is_read_early ? cell.label : "!", {Face::Bold, panel.font.size}, theme.error);
    return;
  }
  if (cell.state == CellContent::State::Unwritten) {
    if (cell.is_lit) canvas.fill(rect, theme.dim(theme.of(panel.space)), size::kCellRadius);
    return paint_unwritten(frame, rect, cell.is_lit ? theme.of(panel.space) : theme.raised.toward(theme.faint, 0.25F));
  }
  const Color color = cell_color(theme, panel, cell);
  // Halo cells are round, so that colour is not the only cue.
  const float radius = cell.is_halo ? rect.h / 2.6F : size::kCellRadius;
  canvas.fill(rect, cell.is_never_read ? theme.dim(theme.waste) : color, radius);
  if (cell.is_never_read) canvas.hatch(rect, theme.half(theme.waste), radius);
  if (cell.is_filler) canvas.outline(rect, theme.control, radius, size::kHair);
  const Color ink = cell.is_never_read ? theme.text : cell.is_lit ? theme.ink_on(color) : theme.muted;
  if (cell.is_brought && rect.h >= 20)
    canvas.fill({rect.x + size::kTight, rect.y + size::kTight, rect.h / 7, rect.h / 7}, ink, rect.h);
  const bool asks = cell.state == CellContent::State::Unknown && cell.is_lit && panel.font.size > 0;
  paint_number(frame, rect, asks ? "?" : cell.label, panel.font, ink);
}

}  // namespace

void paint_number(const Frame& frame, Rect cell, std::string_view number, Font font, Color color) {
  if (number.empty()) return;
  if (const float width = frame.canvas.text_width(number, font); width > cell.w)
    font.size = std::max(font::kTiny.size, font.size * cell.w / width - 1);
  frame.canvas.text(cell, frame.canvas.text_width(number, font) > cell.w + 1 ? "…" : number, font, color,
                    Align::Center);
}

void paint_unwritten(const Frame& frame, Rect cell, Color color) {
  frame.canvas.outline(cell, color, size::kCellRadius, size::kHair);
}

void paint_sm(const Frame& frame, Rect rect) {
  frame.canvas.fill(rect, frame.theme.background.toward(frame.theme.shared, 0.06F), size::kPanelRadius);
  frame.canvas.outline(rect, frame.theme.shared, size::kPanelRadius, 2);
}

void paint(const Frame& frame, const CellPanel& panel) {
  Canvas& canvas = frame.canvas;
  Rect title = panel.title;
  title.cut_left(canvas.text(title, panel.name, font::kLargeCode, frame.theme.of(panel.space)) + size::kGap);
  if (!panel.is_whole()) paint_locator(frame, panel, title.cut_left(size::kHeading).inset(0, size::kLine));
  title.cut_left(size::kTight);
  canvas.text(title, panel.note, font::kSmall, frame.theme.muted);
  for (const PanelCell& cell : panel.cells) {
    paint_cell(frame, panel, cell);
    if (cell.footnote.empty()) continue;
    const Rect under{cell.rect.x - cell.rect.w, cell.rect.bottom(), 3 * cell.rect.w, size::kTextRow};
    canvas.text(under, cell.footnote, font::kTiny,
                panel.space == Space::Shared ? frame.theme.shared : frame.theme.faint, Align::Center);
  }
  const auto surround = [&](bool PanelCell::* flag, Color color, float stroke) {
    std::vector<Rect> cells;
    for (const PanelCell& cell : panel.cells) {
      if (cell.*flag) cells.push_back(cell.rect);
    }
    for (const Rect edge : outline_of(cells, stroke)) canvas.fill(edge, color);
  };
  const float width = std::clamp(panel.pitch.y / 10, size::kHair, size::kLine + 1);
  surround(&PanelCell::is_framed, frame.theme.shared, std::max(width, size::kLine));
  // Outlines of their own would hide small cells.
  const bool has_numbers = panel.font.size > 0;
  if (!has_numbers) surround(&PanelCell::is_own, frame.theme.selection, 2);
  for (const PanelCell& cell : panel.cells) {
    if (cell.is_own && has_numbers) canvas.outline(cell.rect, frame.theme.selection, size::kCellRadius, width);
  }
  for (const PanelCell& cell : panel.cells) {
    if (cell.is_current) canvas.outline(cell.rect.inset(-width), frame.theme.working, size::kTight, 2 * width);
  }
}

void paint_key(const Frame& frame, std::span<const CellPanel> panels, Rect row) {
  const Theme& theme = frame.theme;
  const auto key = [&](auto test, Color color, std::string_view label, Swatch swatch) {
    const bool occurs =
        std::ranges::any_of(panels, [&](const CellPanel& panel) { return std::ranges::any_of(panel.cells, test); });
    if (occurs && frame.canvas.text_width(label, font::kSmall) + size::kHeading < row.w)
      legend(frame.canvas, row, color, label, swatch);
  };
  const std::string thread = position_text(frame.launch().begin.block, frame.selection().thread());
  key(&PanelCell::is_read_unwritten, theme.error, "read, but not written", Swatch::Hollow);
  key(&PanelCell::is_read_early, theme.error, "read too early", Swatch::Hollow);
  key(&PanelCell::is_never_read, theme.waste, "never read", Swatch::Hatched);
  key(&PanelCell::is_own, theme.selection, "used by thread " + thread, Swatch::Hollow);
  key(&PanelCell::is_current, theme.working, "on this line", Swatch::Hollow);
  key(&PanelCell::is_halo, theme.keyword, "halo", Swatch::Solid);
  key(&PanelCell::is_filler, theme.half(theme.control), "filled in, not fetched", Swatch::Solid);
  key([](const PanelCell& cell) { return cell.state == CellContent::State::Unwritten; }, theme.faint, "not written",
      Swatch::Hollow);
  key([](const PanelCell& cell) { return cell.is_brought && cell.rect.h > 23; }, theme.muted, "fetched by that thread",
      Swatch::Dot);
  key([](const PanelCell& cell) { return cell.footnote.starts_with("×"); }, theme.shared, "×2: used by 2 threads",
      Swatch::Solid);
  key([](const PanelCell& cell) { return cell.state == CellContent::State::Unknown; }, theme.raised, "not recorded",
      Swatch::Solid);
}

}  // namespace wg::viz
