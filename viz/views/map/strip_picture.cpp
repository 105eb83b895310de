#include "viz/views/map/strip_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr double kLeastWirePitch = 7;
/// Of one thread in one turn, and of the selected one in all.
constexpr std::size_t kMostWires = 4;
constexpr std::size_t kMostOwnWires = 256;

const StripLayout::ArrayRow* row_of(const StripLayout& layout, const MapArray* array) {
  const auto found = std::ranges::find(layout.arrays, array, &StripLayout::ArrayRow::array);
  return found != layout.arrays.end() ? &*found : nullptr;
}

void paint_labels(const MapBrush& brush, const StripLayout& layout) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const auto label = [&](Rect row, std::string_view text, Font font, Color color) {
    if (row.h >= size::kTextRow)
      canvas.text({layout.labels.x, row.y, layout.labels.w - size::kGap, row.h}, text, font, color, Align::Right);
  };
  const LaunchBegin& begin = brush.now.begin();
  label(layout.turn_row, "turn", font::kBody, theme.muted);
  label(layout.block_row, begin.grid.x == layout.blocks ? "blockIdx.x" : "blockIdx", font::kCode, theme.muted);
  label(layout.warp_row, "warp", font::kBody, theme.muted);
  label(layout.thread_row, begin.block.x == layout.threads ? "threadIdx.x" : "threadIdx", font::kCode, theme.muted);
  for (const StripLayout::FactRow& row : layout.facts) label(row.rect, row.fact.label, font::kCode, theme.muted);
  for (const StripLayout::ArrayRow& row : layout.arrays) {
    const MapArray& array = *row.array;
    label(row.rect, array.array.name, font::kLargeCode, theme.of(array.array.space));
    const char* role = array.is_written ? (array.is_read ? "updated" : "written") : array.is_read ? "read" : "";
    const Rect side{layout.notes.x + size::kGap, row.rect.y, layout.notes.w - size::kGap, row.rect.h};
    canvas.text(side, role, font::kSmall, theme.muted);
  }
}

/// A wire whose far end is out of sight leaves by the side.
void paint_wire(const MapBrush& brush, const StripLayout& layout, Point from, Point to, Color color, float width) {
  const auto is_seen = [&](Point point) { return point.x >= layout.lanes.x && point.x <= layout.lanes.right(); };
  if (!is_seen(from) && !is_seen(to)) return;
  for (Point* end : {&from, &to}) {
    if (!is_seen(*end)) *end = {std::clamp(end->x, layout.lanes.x, layout.lanes.right()), (from.y + to.y) / 2};
  }
  brush.frame.canvas.curve(from, to, color, width);
}

/// The uses of a thread between its cell of the turn before and that of this one; or for the last turn, all the rest.
std::span<const CellUse> uses_in_turn(const MapNow& now, const StripLayout& layout, PlacedThread thread) {
  const ThreadStory* story = now.story(thread.id);
  if (story == nullptr) return {};
  if (layout.turns == 1) return story->uses;
  const CellUse* before = thread.turn > 0 ? story->use_of(*now.home(), thread.turn - 1) : nullptr;
  const CellUse* own = story->use_of(*now.home(), thread.turn);
  if (own == nullptr) return {};
  return {before != nullptr ? before + 1 : story->uses.data(), own + 1};
}

void paint_thread_wires(const MapBrush& brush, const StripLayout& layout, PlacedThread thread, float x) {
  const bool is_own = thread.id == brush.now.selected() && !brush.now.is_flitting();
  const StripLayout::ArrayRow& top = layout.arrays.front();
  std::size_t drawn = 0;
  for (const CellUse& use : uses_in_turn(brush.now, layout, thread)) {
    if (use.array != top.array || !brush.now.has_come(use.round)) continue;
    if (++drawn > (is_own ? kMostOwnWires : kMostWires)) break;
    paint_wire(brush, layout, {x, layout.band.bottom()}, top.cells.cell(use.spot.x).top_center(),
               is_own ? brush.frame.theme.selection : brush.block_color(thread.id.block).faded(0.8F),
               is_own ? size::kTight : 2);
  }
}

/// The cells beyond a vector's ends that the thread reaches for.
void paint_overruns(const MapBrush& brush, const StripLayout& layout, PlacedThread thread, float x) {
  const ThreadStory* story = brush.now.story(thread.id);
  if (story == nullptr || thread.turn + 1 != layout.turns) return;
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  for (const CellUse& use : std::span(story->overruns).first(std::min(story->overruns.size(), kMostWires))) {
    const StripLayout::ArrayRow* row = row_of(layout, use.array);
    if (row == nullptr || !brush.now.has_come(use.round)) continue;
    const Rect cell = cell_body(row->cells.cell(use.spot.x));
    if (&use == story->overruns.data())
      paint_wire(brush, layout, {x, layout.band.bottom()}, cell.top_center(), theme.error, size::kTight);
    canvas.fill(cell, theme.dim(theme.error), size::kCellRadius);
    canvas.outline(cell, theme.error, size::kCellRadius, size::kLine);
    text_if_it_fits(canvas, cell, use.array->index_text(use.spot), font::kCode, theme.text) ||
        text_if_it_fits(canvas, cell, "!", font::kLarge, theme.text);
  }
}

/// Calls `take(thread, its middle)`; only for the selected thread where they are too narrow to tell apart.
template <typename Take>
void for_each_thread_seen(const MapBrush& brush, const StripLayout& layout, Take take) {
  const EndlessRow& blocks = layout.laid_blocks;
  if (layout.arrays.empty()) return;
  const ThreadId selected = brush.now.selected();
  if (blocks.pitch / layout.threads < kLeastWirePitch) {
    constexpr std::uint64_t kMostTurns = 32;
    for (std::uint64_t turn = 0; turn < std::min(layout.turns, kMostTurns); ++turn) {
      const auto laid = static_cast<std::int64_t>(turn * layout.blocks + selected.block);
      take(PlacedThread{selected, turn}, layout.threads_of(laid).cell(selected.thread).center().x);
    }
    return;
  }
  for (std::int64_t laid = blocks.first(); laid < blocks.end(); ++laid) {
    const EndlessRow threads = layout.threads_of(laid);
    for (std::int64_t thread = threads.first(); thread < threads.end(); ++thread)
      take(layout.thread_of(laid, static_cast<std::uint32_t>(thread)), threads.cell(thread).center().x);
  }
}

/// What stands between a use and the row above it: the operator that joins them, or "=".
std::string_view joiner_of(const MapNow& now, const CellUse& use, const CellUse& above) {
  if (use.step != above.step) return "";
  const StepWorking& working = now.navigator().map().workings()->of(now.selected())->steps[use.step];
  const auto operand = [&](const CellUse& some) {
    return std::ranges::find(working.operands, some.deed, &Operand::deed);
  };
  // The rows spell the expression only if each operand has one of its own.
  const auto is_operand = [&](const CellUse& some) {
    return some.step == use.step && operand(some) != working.operands.end();
  };
  std::set<const MapArray*> rows;
  for (const CellUse& some : now.story(now.selected())->uses) {
    if (is_operand(some)) rows.insert(some.array);
  }
  if (!is_operand(above) || rows.size() != working.operands.size()) return "";
  if (use.kind != SiteKind::Load)
    return operand(above) + 1 == working.operands.end() && working.accumulates_by.empty() ? "=" : "";
  return is_operand(use) && operand(use) == operand(above) + 1 ? operand(use)->joined_by : "";
}

/// Rings around the selected thread's cells, and its way from each row to the next.
void paint_own_uses(const MapBrush& brush, const StripLayout& layout) {
  const MapNow& now = brush.now;
  const ThreadStory* story = now.story(now.selected());
  if (story == nullptr || now.is_flitting()) return;
  const CellUse* last = nullptr;
  std::vector<Ring> rings;
  for (const CellUse& use : std::span(story->uses).first(std::min(story->uses.size(), kMostOwnWires))) {
    const StripLayout::ArrayRow* row = row_of(layout, use.array);
    if (row == nullptr || !now.has_come(use.round)) continue;
    const Rect cell = row->cells.cell(use.spot.x);
    rings.push_back(ring_of(brush, use, cell));
    if (const StripLayout::ArrayRow* above = last != nullptr ? row_of(layout, last->array) : nullptr;
        above != nullptr && above + 1 == row) {
      const Point from = above->cells.cell(last->spot.x).bottom_center();
      const std::string_view joiner = joiner_of(now, use, *last);
      const Rect gap{cell.center().x - size::kControl, from.y, 2 * size::kControl, cell.y - from.y};
      if (joiner.empty() || std::abs(from.x - cell.center().x) > 1) {
        paint_wire(brush, layout, from, cell.top_center(), brush.frame.theme.selection, size::kLine);
      } else if (layout.lanes.contains(gap.center())) {
        text_if_it_fits(brush.frame.canvas, gap, joiner, font::kLarge, brush.frame.theme.text);
      }
    }
    last = &use;
  }
  paint_rings(brush.frame, rings);
}

/// The whole grid and the home array in small, with what the picture below enlarges.
void paint_overview(const MapBrush& brush, const StripLayout& layout, const Camera& camera) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  Rect area = layout.overview;
  const Rect funnel = area.cut_bottom(area.h * 0.3F);
  const double scale = area.w / layout.world.w;
  const auto row_in = [&](Rect rect, double start, double pitch, std::int64_t count) {
    return EndlessRow{rect, area.x + (start - layout.world.x) * scale, pitch * scale, count};
  };
  const EndlessRow blocks =
      row_in(area.row(0, 2, size::kLine), layout.start, layout.block_width, layout.laid_blocks.count);
  const std::int64_t each = round_step(size::kGap / blocks.pitch, true);
  for (std::int64_t laid = 0; laid < blocks.count; laid += each) {
    const std::uint64_t block = layout.thread_of(laid, 0).id.block;
    const Color color = each == 1 ? brush.block_color(block) : laid / each % 2 == 0 ? theme.even_warp : theme.odd_warp;
    const Rect span =
        blocks.span(static_cast<double>(laid), static_cast<double>(std::min(laid + each, blocks.count))).inset(0.5F, 0);
    canvas.fill(span, color, size::kCellRadius);
    if (each == 1)
      text_if_it_fits(canvas, span, position_text(brush.now.begin().grid, block), font::kSmallBold,
                      theme.ink_on(color));
  }
  const Rect lower = area.row(1, 2, size::kLine);
  const auto label = [&](Rect row, std::string_view text) {
    if (row.h < font::kSmall.size) return;
    canvas.text({layout.labels.x, row.y, layout.labels.w - size::kGap, row.h}, text, font::kSmall, theme.muted,
                Align::Right);
  };
  label(blocks.rect, "all blocks");
  if (const StripLayout::ArrayRow* home = row_of(layout, brush.now.home())) {
    const EndlessRow cells = row_in(lower, home->start, home->pitch, home->cells.count);
    const Rect grid = blocks.span(0, static_cast<double>(blocks.count));
    if (layout.is_placed) canvas.fill({grid.x, lower.y, grid.w, lower.h}, theme.overhang);
    paint_row(brush, *home->array, cells);
    label(lower, "all of " + home->array->array.name);
  }
  const Rect span = row_in(area, camera.visible().x, camera.visible().w, 1).cell(0);
  if (span.w > area.w - 1) return;
  const Rect seen = span.centered(std::max(span.w, size::kRadius), span.h + size::kTight);
  canvas.outline(seen, theme.selection, size::kCellRadius, size::kLine);
  canvas.quad({Point{seen.x, seen.bottom()},
               {seen.right(), seen.bottom()},
               {funnel.right(), funnel.bottom()},
               {funnel.x, funnel.bottom()}},
              theme.text.faded(0.13F));
}

}  // namespace

void paint(const MapBrush& brush, const StripLayout& layout, const Camera& camera) {
  paint_labels(brush, layout);
  if (layout.overview.h > size::kPad) paint_overview(brush, layout, camera);
  const Canvas::Clip clip(brush.frame.canvas, layout.lanes.inset(-size::kLine));
  paint_thread_band(brush, layout);
  for_each_thread_seen(brush, layout,
                       [&](PlacedThread thread, float x) { paint_thread_wires(brush, layout, thread, x); });
  for (const StripLayout::ArrayRow& row : layout.arrays) {
    paint_row(brush, *row.array, row.cells, {.old_value = true, .bytes = camera.scale() >= kBytesCellWidth});
    const bool is_like_next =
        &row != &layout.arrays.back() && (&row + 1)->start == row.start && (&row + 1)->pitch == row.pitch;
    if (!is_like_next)
      paint_indices(brush.frame, row.cells, row.array->geometry.origin.x,
                    {row.rect.x, row.rect.bottom(), row.rect.w, layout.index_row.h});
  }
  for_each_thread_seen(brush, layout, [&](PlacedThread thread, float x) { paint_overruns(brush, layout, thread, x); });
  paint_own_uses(brush, layout);
  const auto has_bars = [](const StripLayout::ArrayRow& row) { return row.cells.pitch < kSingleCellWidth; };
  if (std::ranges::any_of(layout.arrays, has_bars)) brush.frame.canvas.begin_layer();
  for (const StripLayout::ArrayRow& row : layout.arrays) {
    if (has_bars(row)) brush.ink(*row.array).draw_range(brush.frame.canvas, row.rect);
  }
}

}  // namespace wg::viz
