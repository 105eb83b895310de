#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/views/timeline/timeline_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void paint_value(const Frame& frame, const ValueCell& cell, Color fill) {
  Canvas& canvas = frame.canvas;
  if (cell.state == KnownByte::State::Unwritten) {
    canvas.hatch(cell.rect, frame.theme.faint.faded(0.6F), size::kCellRadius);
  } else {
    canvas.fill(cell.rect, fill, size::kCellRadius);
  }
  for (const Font font : {font::kValue, font::kBody, font::kTiny}) {
    if (canvas.text_width(cell.text, font) > cell.rect.w - size::kTight || font.size > cell.rect.h) continue;
    canvas.text(cell.rect, cell.text, font, frame.theme.ink_on(fill), Align::Center);
    break;
  }
  if (!canvas.pointer(cell.rect).hovered) return;
  canvas.set_tooltip(cell.state == KnownByte::State::Known       ? cell.text
                     : cell.state == KnownByte::State::Unwritten ? "Nothing has written this"
                                                                 : "This value was not recorded");
}

void paint_memory_row(const Frame& frame, const MemoryRow& row) {
  Canvas& canvas = frame.canvas;
  const Color color = row.is_on_device ? frame.theme.global : frame.theme.control;
  if (row.is_used) canvas.fill(row.area, frame.theme.highlight, size::kRadius);
  Rect words = row.name_place;
  words.cut_left(canvas.text(words, row.name, font::kCode, frame.theme.text) + size::kPad);
  if (canvas.text_width(row.facts, font::kSmall) <= words.w) {
    canvas.text(words, row.facts, font::kSmall, frame.theme.muted, Align::Right);
  } else if (canvas.pointer(row.name_place).hovered) {
    canvas.set_tooltip(row.name + ": " + row.facts);
  }
  for (const ValueCell& cell : row.cells) paint_value(frame, cell, frame.theme.dim(color).toward(color, 0.1F));
  if (!row.more.empty()) canvas.text(row.more, "…", font::kBody, frame.theme.muted, Align::Center);
  if (row.whole.empty()) return;
  canvas.fill(row.whole, frame.theme.dim(color));
  canvas.fill(row.part, frame.theme.working);
}

}  // namespace

void paint(const Frame& frame, const MemoriesLayout& layout) {
  Canvas& canvas = frame.canvas;
  for (const MemorySide& side : layout.sides) {
    const bool is_host = &side == layout.sides.data();
    canvas.fill(side.area, frame.theme.panel, size::kPanelRadius);
    canvas.text(side.title, is_host ? "Host memory" : "Device memory", font::kTitle,
                is_host ? frame.theme.control : frame.theme.global);
    const std::string note = side.hidden > 0                 ? fmt::format("and {} more", grouped(side.hidden))
                             : is_host && !side.rows.empty() ? "as last copied"
                                                             : "";
    canvas.text(side.title, note, font::kSmall, frame.theme.muted, Align::Right);
    for (const MemoryRow& row : side.rows) paint_memory_row(frame, row);
  }
  if (layout.arrow) canvas.arrow(layout.arrow->first, layout.arrow->second, frame.theme.working, size::kTight);
  if (layout.flying.empty()) return;
  canvas.begin_layer();
  for (const ValueCell& cell : layout.flying) paint_value(frame, cell, frame.theme.working);
}

}  // namespace wg::viz
