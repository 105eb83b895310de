#include "viz/views/map/cell_painter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/explain/wording.h"
#include "viz/model/map/map_zoom.h"

namespace wg::viz {
namespace {

constexpr float kLeastText = 27;
constexpr float kCaptionHeight = 26;
/// From these sizes on, a cell has room for its thread, and then for its index too.
constexpr float kCaptionCell = 72;
constexpr float kIndexCell = 150;
/// From this height on, a cell has a line to spare above its value, and then below it too.
constexpr float kOldValueCell = 84;
constexpr float kThreeLineCell = 112;
constexpr float kBarPitch = 3;
constexpr std::size_t kMostBytesShown = 8;

struct TextFit {
  Font font;
  float width = 0;
};

std::optional<TextFit> fit_of(const Canvas& canvas, Rect rect, std::string_view text, Font font) {
  for (const float size : {font.size, font::kLargeCode.size, font::kCode.size, font::kTiny.size}) {
    if (size > font.size || size > rect.h + size::kTight) continue;
    const Font tried{font.face, size};
    const float width = canvas.text_width(text, tried);
    if (width <= rect.w - std::min(rect.w / 16, size::kGap)) return TextFit{tried, width};
  }
  return std::nullopt;
}

/// "thread (1, 2)", or as much of it as fits.
void paint_thread_name(const MapBrush& brush, Rect row, std::uint32_t thread, Color color) {
  Canvas& canvas = brush.frame.canvas;
  std::string name = position_text(brush.now.begin().block, thread);
  if (text_if_it_fits(canvas, row, "thread " + name, font::kSmall, color)) return;
  std::erase(name, ' ');
  if (text_if_it_fits(canvas, row, name, font::kTiny, color)) return;
  std::erase_if(name, [](char letter) { return letter == '(' || letter == ')'; });
  text_if_it_fits(canvas, row, name, font::kTiny, color);
}

void paint_bytes(const MapBrush& brush, const MapArray& array, Spot spot, const CellLook& look, Rect row, Color color) {
  Canvas& canvas = brush.frame.canvas;
  const std::size_t count = std::min(look.bytes.size(), kMostBytesShown);
  if (row.h > 2 * kCaptionHeight) {
    const std::string address = fmt::format("bytes at {:#x}", array.array.base + array.geometry.byte_of(spot));
    text_if_it_fits(canvas, row.cut_bottom(kCaptionHeight + size::kTight), address, {Face::Mono, font::kSmall.size},
                    color);
  }
  row = row.centered(std::min(row.w, 2 * size::kControl * static_cast<float>(count)),
                     std::min(row.h, size::kControl + size::kGap));
  for (std::size_t i = 0; i < count; ++i) {
    const Rect box = row.column(static_cast<float>(i), static_cast<float>(count), size::kLine);
    canvas.fill(box, brush.frame.theme.background.faded(0.8F), size::kCellRadius);
    const bool goes_on = i + 1 == count && count < look.bytes.size();
    text_if_it_fits(canvas, box, goes_on ? "…" : fmt::format("{:02x}", look.bytes[i]), font::kCode,
                    brush.frame.theme.text);
  }
}

/// Rounded as far as need be. An empty cell among numbers would read as having no value.
void paint_rounded(Canvas& canvas, const CellInk& ink, const CellLook& look, Rect rect, Color color) {
  const Field& field = ink.array().fields.front();
  const double number = field_number(field, look.bytes);
  const bool has_fraction = std::isfinite(number) && number != std::trunc(number);
  for (int decimals = has_fraction ? 3 : -1; decimals >= 0; --decimals) {
    std::string text = fmt::format("{:.{}f}", number, decimals);
    // It must not come out as 0.
    if (text.find_first_of("123456789") == std::string::npos) break;
    if (text_if_it_fits(canvas, rect, text, font::kCode, color)) return;
    if (text.starts_with("0.") && text_if_it_fits(canvas, rect, text.substr(1), font::kCode, color)) return;
  }
  if (has_fraction && std::abs(number) < 0.1 && text_if_it_fits(canvas, rect, "≈0", font::kCode, color)) return;
  if (fit_of(canvas, rect, ink.shortest_number(), font::kCode)) text_if_it_fits(canvas, rect, "…", font::kCode, color);
}

/// Above the value that has replaced it: "was 3", or in a narrow cell a 3 that is struck out.
void paint_old_value(Canvas& canvas, const MapArray& array, const CellLook& look, Rect row, Color color) {
  if (!array.is_read || !look.has_changed()) return;
  const std::string text = cell_text(array.fields, look.facts.before);
  const Font font = font::kTiny;
  if (canvas.text_width("was 00", font) < row.w && text_if_it_fits(canvas, row, "was " + text, font, color)) return;
  if (text_if_it_fits(canvas, row, text, font, color))
    canvas.fill(row.centered(canvas.text_width(text, font) + size::kTight, size::kHair), color);
}

void paint_value(Canvas& canvas, const CellInk& ink, const CellLook& look, Rect rect, Color color) {
  const MapArray& array = ink.array();
  const bool is_huge = rect.h >= kIndexCell / 2 && rect.w > kIndexCell;
  const bool is_roomy = rect.h >= font::kValue.size && rect.w >= kCaptionCell - size::kGap;
  const Font font = is_huge ? Font{Face::Mono, font::kHero.size} : is_roomy ? font::kValue : font::kCode;
  if (text_if_it_fits(canvas, rect, cell_text(array.fields, look.bytes), font, color)) return;
  if (array.fields.size() == 1) return paint_rounded(canvas, ink, look, rect, color);
  const auto count = static_cast<float>(array.fields.size());
  if (rect.h < count * font::kTiny.size) return;
  rect = rect.centered(rect.w, std::min(rect.h, count * size::kTextRow));
  for (std::size_t i = 0; i < array.fields.size(); ++i)
    text_if_it_fits(canvas, rect.row(static_cast<float>(i), count), field_text(array.fields[i], look.bytes),
                    font::kCode, color);
}

bool is_left_out(CellMark mark) { return mark == CellMark::Skipped || mark == CellMark::Kept; }

void paint_mark(const MapBrush& brush, CellMark mark, Rect body) {
  Canvas& canvas = brush.frame.canvas;
  const Color color = mark_color(brush.frame.theme, mark);
  const float side = std::clamp(std::min(body.w, body.h) / 4, size::kTight, size::kPad);
  if (is_left_out(mark)) canvas.hatch(body, color.faded(mark == CellMark::Kept ? 0.3F : 0.55F), size::kCellRadius);
  if (mark == CellMark::Wrong) canvas.hatch(body, color, size::kCellRadius);
  if (mark >= CellMark::Contested) canvas.outline(body, color, size::kCellRadius, side / 3);
  const Rect corner{body.right() - side - size::kHair, body.y + size::kHair, side, side};
  if (mark == CellMark::WrittenTwice || mark == CellMark::Contested) canvas.fill(corner, color, side / 2);
  if (mark == CellMark::Unread) canvas.outline(body, color, size::kCellRadius, side / 3);
}

void paint_bars(const MapBrush& brush, const MapArray& array, const EndlessRow& row) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const CellInk& ink = brush.ink(array);
  const std::int64_t each = round_step(kBarPitch / row.pitch, true);
  canvas.fill(row.span(0, static_cast<double>(row.count)), theme.panel);
  for (std::int64_t first = row.first() - row.first() % each; first < row.end(); first += each) {
    Rect bar = row.span(static_cast<double>(first), static_cast<double>(std::min(first + each, row.count)));
    // Cells at even steps would draw a false wave on data that repeats.
    constexpr std::uint64_t kScatter = 0x9E3779B97F4A7C15;
    const auto offset = static_cast<std::int64_t>(
        ((static_cast<std::uint64_t>(first) * static_cast<std::uint64_t>(first) * kScatter) >> 32U) %
        static_cast<std::uint64_t>(each));
    CellLook look = brush.now.look(array, {std::min(first + offset, row.count - 1)});
    // One marked cell among many must not be missed.
    if (!array.is_sampled() && !array.is_from_traces && brush.now.is_end()) {
      const auto marked = std::ranges::lower_bound(array.census.marked, first);
      if (marked != array.census.marked.end() && *marked < first + each)
        look.mark = brush.now.look(array, {*marked}).mark;
    }
    if (look.fill != CellLook::Fill::Value && ink.coloring() == MapColoring::Value) {
      canvas.hatch(bar, theme.raised);
    } else {
      canvas.fill(bar, theme.dim(ink.of(look)));
      canvas.fill(Rect(bar).cut_bottom(std::lerp(size::kRadius, bar.h, ink.height_of(look))), ink.of(look));
    }
    if (look.mark != CellMark::None)
      canvas.hatch(is_left_out(look.mark) || look.mark == CellMark::Wrong ? bar : bar.cut_top(size::kPad),
                   mark_color(theme, look.mark));
  }
}

}  // namespace

bool text_if_it_fits(Canvas& canvas, Rect rect, std::string_view text, Font font, Color color) {
  const std::optional<TextFit> fit = fit_of(canvas, rect, text, font);
  if (!fit) return false;
  // A number that the picture's edge cuts through would read as another.
  const Rect letters = rect.centered(fit->width - size::kLine, rect.h);
  if (letters.x >= canvas.clip().x && letters.right() <= canvas.clip().right())
    canvas.text(rect, text, fit->font, color, Align::Center);
  return true;
}

Rect cell_body(Rect cell) { return cell.inset(std::clamp(std::min(cell.w, cell.h) / 26, 0.5F, size::kTight)); }

void paint_cell(const MapBrush& brush, const MapArray& array, Spot spot, Rect cell, CellExtras extras) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const CellLook look = brush.now.look(array, spot);
  const Color color = look.is_neighbour ? theme.half(brush.ink(array).of(look)) : brush.ink(array).of(look);
  Rect body = cell_body(cell);
  const float radius = std::min(body.w, body.h) / 14;
  canvas.fill(body, color, radius);
  if (look.fill != CellLook::Fill::Value && look.mark == CellMark::None) canvas.hatch(body, theme.raised, radius);
  if (look.mark != CellMark::None && !look.is_neighbour) paint_mark(brush, look.mark, body);
  if (body.w < kLeastText) return;
  if (look.owner && !look.is_pending && brush.ink(array).coloring() == MapColoring::Value &&
      body.h >= kCaptionCell - size::kPad)
    canvas.fill(body.cut_bottom(size::kRadius), brush.block_color(look.owner->block), size::kCellRadius);

  const Color words = theme.ink_on(color);
  const Color quiet = words.toward(color, 0.2F);
  const bool has_value = look.fill == CellLook::Fill::Value && !look.is_neighbour;
  if (cell.w >= kIndexCell && cell.h >= kIndexCell)
    text_if_it_fits(canvas, body.cut_top(size::kHeading), array.array.name + array.index_text(spot), font::kCode,
                    quiet) ||
        text_if_it_fits(canvas, {body.x, body.y - size::kHeading, body.w, size::kHeading}, array.index_text(spot),
                        font::kCode, quiet);
  if (extras.thread && look.owner && cell.h >= kCaptionCell)
    paint_thread_name(brush, cell.h >= kIndexCell ? body.cut_bottom(size::kHeading) : body.cut_top(kCaptionHeight),
                      look.owner->thread, quiet);
  if (extras.old_value && has_value && cell.h >= kOldValueCell && cell.w < kIndexCell)
    paint_old_value(canvas, array, look, Rect(body).cut_top(kCaptionHeight), quiet);
  if (extras.bytes && has_value && cell.w >= kBytesCellWidth)
    paint_bytes(brush, array, spot, look, body.cut_bottom(body.h * 0.48F).inset(size::kGap, 2), quiet);
  if (brush.ink(array).coloring() == MapColoring::Reads && look.knows_reads()) {
    text_if_it_fits(canvas, body, fmt::format("{}×", look.facts.reads), font::kValue, words);
  } else if (has_value) {
    paint_value(canvas, brush.ink(array), look, body, words);
  } else if (look.fill == CellLook::Fill::Unknown || look.is_neighbour) {
    text_if_it_fits(canvas, body, "?", font::kCode, theme.muted);
  }
}

void paint_outside_cell(const MapBrush& brush, PlacedThread thread, Rect cell) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  Rect body = cell_body(cell);
  canvas.fill(body, theme.overhang, std::min(body.w, body.h) / 14);
  if (body.w < kLeastText) return;
  const Tested* test = brush.now.stopping_test(thread);
  if (test != nullptr && !brush.now.has_come(brush.now.threads()->steps().of(thread.id)[test->step].round))
    test = nullptr;
  if (cell.h >= kCaptionCell) {
    const Rect caption = body.cut_top(cell.h >= kIndexCell ? size::kHeading : kCaptionHeight);
    const bool has_room = cell.h >= kThreeLineCell;
    if (test == nullptr || has_room) paint_thread_name(brush, caption, thread.id.thread, theme.muted);
    if (test != nullptr && cell.h < kIndexCell)
      text_if_it_fits(canvas, has_room ? Rect(body).cut_bottom(kCaptionHeight) : caption,
                      test->truth ? "true" : "false", font::kTiny, theme.working);
  }
  const ThreadStory* story = brush.now.story(thread.id);
  if (story != nullptr && story->faults) {
    canvas.outline(cell_body(cell), theme.error, size::kCellRadius, size::kLine);
    text_if_it_fits(canvas, body, "out of bounds", font::kBody, theme.text) ||
        text_if_it_fits(canvas, body, "!", font::kLarge, theme.text);
    return;
  }
  if (test == nullptr) return;
  if (cell.h >= kIndexCell) {
    text_if_it_fits(canvas, body.row(0, 3), test->deciding_text, font::kCode, theme.muted);
    text_if_it_fits(canvas, body.row(2, 3), test->truth ? "true: stops" : "false: stops", font::kBody, theme.text);
  }
  std::string tight = test->deciding_working;
  std::erase(tight, ' ');
  text_if_it_fits(canvas, body, test->deciding_working, font::kCode, theme.text) ||
      text_if_it_fits(canvas, body, tight, font::kCode, theme.text);
}

void paint_row(const MapBrush& brush, const MapArray& array, const EndlessRow& row, CellExtras extras) {
  if (row.pitch < kSingleCellWidth) return paint_bars(brush, array, row);
  for (std::int64_t index = row.first(); index < row.end(); ++index)
    paint_cell(brush, array, {index}, row.cell(index), extras);
}

void paint_indices(const Frame& frame, const EndlessRow& row, std::int64_t origin, Rect rect) {
  const Font font{Face::Mono, font::kTiny.size};
  const float width = frame.canvas.text_width(std::to_string(row.end()), font) + size::kTight;
  const std::int64_t step = row.pitch >= width ? 1 : round_step(2 * width / row.pitch);
  for (std::int64_t index = row.first() + (step - (row.first() - origin) % step) % step; index < row.end();
       index += step) {
    const float middle = std::max(row.cell(index).center().x, step > 1 ? rect.x + width / 2 : -INFINITY);
    if (middle - width / 2 >= rect.x - size::kGap && middle + width / 2 <= rect.right() + size::kGap)
      frame.canvas.text({middle - width, rect.y, 2 * width, rect.h}, std::to_string(index - origin), font,
                        frame.theme.muted, Align::Center);
  }
}

void paint_rings(const Frame& frame, const std::vector<Ring>& rings) {
  // All linings come first, or they would cover the rings beside them.
  for (const Ring& ring : rings)
    frame.canvas.outline(ring.rect.inset(-1.25F * ring.width), frame.theme.background.faded(0.9F), ring.radius,
                         2.5F * ring.width);
  for (const Ring& ring : rings)
    frame.canvas.outline(ring.rect.inset(-ring.width / 2), ring.color, ring.radius, ring.width);
}

Ring ring_of(const MapBrush& brush, const CellUse& use, Rect cell) {
  const StepMoment moment = brush.now.moment();
  const Theme& theme = brush.frame.theme;
  constexpr float kLeastSide = 4;
  cell = cell.centered(std::max(cell.w, kLeastSide), std::max(cell.h, kLeastSide));
  const float width = std::clamp(std::min(cell.w, cell.h) / 11, size::kHair, size::kTight);
  const bool is_earlier = !moment.is_end && use.round != moment.round;
  return {cell, use.kind != SiteKind::Load ? theme.selection : theme.working, std::min(cell.w, cell.h) / 12,
          is_earlier ? std::max(size::kHair, width / 2) : width};
}

}  // namespace wg::viz
