// The upper half of a grid over vectors: its blocks, warps and threads.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/explain/wording.h"
#include "viz/views/map/strip_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// Narrower blocks are drawn in groups, and narrower threads as their warps.
constexpr double kLeastBlockWidth = 10;
constexpr double kLeastThreadWidth = 7;
constexpr double kLeastFactWidth = 24;

/// Within the lanes, so that a wide block keeps its name in sight.
Rect in_row(Rect span, Rect row) { return Rect{span.x, row.y, span.w, row.h}.clipped_to(row); }

/// Known from its steps, or else from its place.
bool is_stopped(const MapBrush& brush, const StripLayout& layout, PlacedThread thread) {
  const MapNow& now = brush.now;
  if (const ThreadStory* story = now.home() != nullptr ? now.story(thread.id) : nullptr) {
    const std::span<const LineStep> steps = now.threads()->steps().of(thread.id);
    const Tested* test = now.stopping_test(thread);
    const bool has_stopped = steps.empty() || now.has_come((test != nullptr ? steps[test->step] : steps.back()).round);
    return story->stops_before(*now.home(), thread.turn) && (layout.is_placed || story->uses.empty()) && has_stopped;
  }
  if (!layout.is_placed) return false;
  const Placement& placement = now.home()->placement.value();
  return !now.home()->box().holds(placement.first_of(thread.id) +
                                  placement.stride * static_cast<std::int64_t>(thread.turn));
}

/// Numbers that are wider than a thread stand at every second, fourth or eighth one, and take their neighbours' room.
void paint_variable(Canvas& canvas, std::uint32_t thread, Rect place, std::string_view text, Font font, Color ink) {
  if (text_if_it_fits(canvas, place, text, font, ink)) return;
  const float width = canvas.text_width(text, {font.face, font::kTiny.size}) + size::kGap;
  const std::uint32_t every = std::bit_ceil(static_cast<std::uint32_t>(std::ceil(width / place.w)));
  if (thread % every == every / 2) text_if_it_fits(canvas, place.centered(width, place.h), text, font, ink);
}

void paint_thread(const MapBrush& brush, const StripLayout& layout, PlacedThread thread, Rect cell) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const bool stops = is_stopped(brush, layout, thread);
  const Rect body = cell_body(cell).inset(0, size::kLine);
  Color color = brush.block_color(thread.id.block);
  if (brush.now.navigator().map().coloring() == MapColoring::Warp)
    color = theme.owner(thread.id.block * warps_in(brush.now.begin().block) + thread.id.thread / kWarpSize);
  const ThreadStory* story = brush.now.story(thread.id);
  if (story != nullptr && story->faults && brush.now.is_end()) color = theme.error;
  canvas.fill(body, stops ? theme.raised : color, std::min(size::kRadius, body.w / 6));
  if (cell.w < kLeastFactWidth) return;
  text_if_it_fits(canvas, body, position_text(brush.now.begin().block, thread.id.thread), font::kLarge,
                  stops ? theme.muted : theme.ink_on(color));
  const bool spells_truth = canvas.text_width("false", {Face::Mono, font::kTiny.size}) + size::kTight <= cell.w;
  for (const StripLayout::FactRow& row : layout.facts) {
    const Rect place{cell.x, row.rect.y, cell.w, row.rect.h};
    const std::string text = fact_text(brush.now, row.fact, thread);
    if (text.empty()) continue;
    if (!row.fact.is_guard) {
      paint_variable(canvas, thread.id.thread, place, text, font::kLargeCode, theme.working);
    } else {
      text_if_it_fits(canvas, place,
                      spells_truth     ? text
                      : text == "true" ? "T"
                                       : "F",
                      font::kCode, stops ? theme.waste : theme.muted);
    }
  }
}

void paint_warps(const MapBrush& brush, const StripLayout& layout, const EndlessRow& threads, Color color) {
  Canvas& canvas = brush.frame.canvas;
  const bool has_threads = threads.pitch >= kLeastThreadWidth;
  const std::int64_t each = threads.pitch * kWarpSize >= kLeastThreadWidth ? kWarpSize : layout.threads;
  for (std::int64_t first = threads.first() - threads.first() % each; first < threads.end(); first += each) {
    const Rect span =
        threads.span(static_cast<double>(first), static_cast<double>(std::min(first + each, threads.count)));
    if (!has_threads) canvas.fill(span.inset(std::min(1.0F, span.w / 8), size::kTight), color, size::kCellRadius);
    if (layout.warp_row.empty() || each != kWarpSize) continue;
    const Rect row = in_row(span, layout.warp_row).inset(size::kHair);
    canvas.fill(row, color.faded(0.25F), size::kCellRadius);
    text_if_it_fits(canvas, row, std::to_string(first / kWarpSize), font::kBody, brush.frame.theme.text);
  }
}

void paint_block(const MapBrush& brush, const StripLayout& layout, std::int64_t laid) {
  Canvas& canvas = brush.frame.canvas;
  const MapNow& now = brush.now;
  const std::uint64_t block = layout.thread_of(laid, 0).id.block;
  const Color color = brush.block_color(block);
  const Rect whole = layout.laid_blocks.cell(laid);
  const Rect frame = whole.inset(std::min(size::kLine, whole.w / 40), 0);
  const float radius = std::min(size::kPanelRadius, frame.w / 8);
  canvas.fill(frame, color.faded(0.12F), radius);
  canvas.outline(frame, color, radius, frame.w > size::kControl ? 2 : 1);
  std::string name = position_text(now.begin().grid, block);
  const bool runs = std::ranges::count(now.running(), block, &Resident::block) > 0;
  const std::optional<std::uint32_t> sm =
      runs || now.navigator().map().coloring() == MapColoring::Sm ? now.sm_of(block) : std::nullopt;
  const Rect title = in_row(frame, layout.block_row);
  if (!sm || !text_if_it_fits(canvas, title, fmt::format("{} on SM {}", name, *sm), font::kLarge, color))
    text_if_it_fits(canvas, title, name, font::kLarge, color);

  const EndlessRow threads = layout.threads_of(laid);
  paint_warps(brush, layout, threads, color);
  for (std::int64_t thread = threads.first(); threads.pitch >= kLeastThreadWidth && thread < threads.end(); ++thread)
    paint_thread(brush, layout, layout.thread_of(laid, static_cast<std::uint32_t>(thread)), threads.cell(thread));
}

void paint_block_groups(const MapBrush& brush, const StripLayout& layout) {
  const Theme& theme = brush.frame.theme;
  const EndlessRow& blocks = layout.laid_blocks;
  constexpr double kGroupWidth = 110;
  const std::int64_t each = round_step(kGroupWidth / blocks.pitch, true);
  // A group lies within one turn, or else is made of whole turns.
  const auto grid = static_cast<std::int64_t>(layout.blocks);
  const std::int64_t period = each > 2 * grid ? each - each % grid : grid;
  const std::int64_t start = blocks.first() - blocks.first() % period % each;
  bool is_even = (start / period * ((period + each - 1) / each) + start % period / each) % 2 != 0;
  for (std::int64_t first = start, end = 0; first < blocks.end(); first = end) {
    end = std::min({first + each, first - first % period + period, blocks.count});
    const Rect span = blocks.span(static_cast<double>(first), static_cast<double>(end)).inset(1, 0);
    is_even = !is_even;
    const Color color = is_even ? theme.even_warp : theme.odd_warp;
    brush.frame.canvas.fill(span, color.faded(0.15F), size::kCellRadius);
    brush.frame.canvas.hatch(in_row(span, layout.thread_row).inset(0, size::kTight), color, size::kCellRadius,
                             size::kTight);
    const auto name = [&](std::int64_t laid) {
      return position_text(brush.now.begin().grid, layout.thread_of(laid, 0).id.block);
    };
    const Rect title = in_row(span, layout.block_row);
    text_if_it_fits(brush.frame.canvas, title, name(first) + "–" + name(end - 1), font::kBody, theme.text) ||
        text_if_it_fits(brush.frame.canvas, title, name(first) + "…", font::kBody, theme.text);
  }
}

void paint_turns(const MapBrush& brush, const StripLayout& layout) {
  const EndlessRow& blocks = layout.laid_blocks;
  const EndlessRow turns{layout.turn_row, blocks.start, blocks.pitch * static_cast<double>(layout.blocks),
                         static_cast<std::int64_t>(layout.turns)};
  const std::int64_t each = round_step(size::kControl / turns.pitch);
  for (std::int64_t turn = turns.first() - turns.first() % each; turn < turns.end(); turn += each) {
    const Rect span =
        in_row(turns.span(static_cast<double>(turn), static_cast<double>(std::min(turn + each, turns.count))),
               layout.turn_row)
            .inset(size::kLine);
    brush.frame.canvas.fill(span, brush.frame.theme.raised, size::kCellRadius);
    text_if_it_fits(brush.frame.canvas, span, std::to_string(turn + 1), font::kTitle, brush.frame.theme.text);
  }
}

/// Where single threads cannot be drawn: the part of the grid that lies past the data.
void paint_overhang(const MapBrush& brush, const StripLayout& layout) {
  const auto home = std::ranges::find(layout.arrays, brush.now.home(), &StripLayout::ArrayRow::array);
  if (!layout.is_placed || home == layout.arrays.end()) return;
  const float from = home->cells.x_of(static_cast<double>(home->cells.count));
  const float to = layout.laid_blocks.x_of(static_cast<double>(layout.laid_blocks.count));
  if (to <= from) return;
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const auto across = [&](Rect row) {
    return Rect{std::min(from, to - size::kLine), row.y, std::max(to - from, size::kLine), row.h};
  };
  if (layout.laid_blocks.pitch / layout.threads < kLeastThreadWidth)
    canvas.fill(across(layout.thread_row).inset(0, size::kTight), theme.overhang);
  const Rect beside = cell_body(across(home->rect));
  canvas.fill(beside, theme.overhang, size::kRadius);
  if (brush.now.subject().error(FindingKind::OutOfBounds) == nullptr)
    text_if_it_fits(canvas, beside.clipped_to(layout.lanes), "no data", font::kBody, theme.text);
}

}  // namespace

void paint_thread_band(const MapBrush& brush, const StripLayout& layout) {
  const EndlessRow& blocks = layout.laid_blocks;
  if (layout.turns > 1) paint_turns(brush, layout);
  if (blocks.pitch < kLeastBlockWidth) paint_block_groups(brush, layout);
  for (std::int64_t laid = blocks.first(); blocks.pitch >= kLeastBlockWidth && laid < blocks.end(); ++laid)
    paint_block(brush, layout, laid);
  paint_overhang(brush, layout);
  if (brush.now.is_flitting()) return;
  const ThreadId selected = brush.now.selected();
  const auto count = static_cast<std::int64_t>(layout.blocks);
  constexpr std::int64_t kMostRings = 64;
  const std::int64_t first_turn = blocks.first() / count;
  for (std::int64_t turn = first_turn; turn * count < blocks.end() && turn < first_turn + kMostRings; ++turn) {
    const Rect cell = layout.threads_of(turn * count + static_cast<std::int64_t>(selected.block)).cell(selected.thread);
    brush.frame.canvas.outline(cell.centered(std::max(cell.w, size::kRadius), cell.h), brush.frame.theme.selection,
                               size::kRadius, size::kTight - 1);
  }
}

}  // namespace wg::viz
