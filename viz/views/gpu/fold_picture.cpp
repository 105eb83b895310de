#include "viz/views/gpu/fold_picture.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/model/gpu/fold_layout.h"
#include "viz/views/answer.h"
#include "viz/views/gpu/grid_picture.h"
#include "viz/views/idle_lanes.h"
#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kVerbWidth = 96;
constexpr float kIdleKeyWidth = 170;

std::string fold_rule(Dim3 block) {
  std::string rule = counted(block.volume(), "thread") + " in " + counted(warps_in(block), "warp");
  if (is_line(block) || warps_in(block) == 1) return rule;
  if (block.x == kWarpSize) return rule + ", one to a row";
  if (kWarpSize % block.x == 0) return fmt::format("{} of {} rows each", rule, kWarpSize / block.x);
  return block.x % kWarpSize == 0 ? fmt::format("{}, {} to a row", rule, block.x / kWarpSize) : rule + ", x first";
}

void paint_thread(const Frame& frame, Rect cell, std::uint32_t thread) {
  const Theme& theme = frame.theme;
  const std::uint32_t warp = thread / kWarpSize;
  if (thread >= frame.launch().begin.block.volume()) {
    frame.canvas.hatch(cell, idle_lane_color(theme, frame.launch().begin), size::kHair);
  } else if (warp == frame.selection().warp) {
    frame.canvas.fill(cell, theme.running, size::kHair);
  } else {
    frame.canvas.fill(cell, warp % 2 == 0 ? theme.even_warp : theme.odd_warp, size::kHair);
  }
}

void label_warp_rows(const Frame& frame, const FoldLayout& layout) {
  for (std::uint32_t warp = 0; warp < warps_in(layout.block); ++warp) {
    const bool selected = warp == frame.selection().warp;
    if (!selected && layout.cells.pitch().y < font::kSmall.size) continue;
    frame.canvas.text(layout.warp_label(warp), fmt::format("warp {}", warp), font::kSmall,
                      selected ? frame.theme.text : frame.theme.muted);
  }
}

void paint_idle_key(const Frame& frame, Rect& row, Dim3 block) {
  legend(frame.canvas, row, idle_lane_color(frame.theme, frame.launch().begin), counted(idle_lanes(block), "idle lane"),
         Swatch::Hatched);
}

/// Its lanes take the room that the key leaves.
void paint_last_warp(const Frame& frame, Rect row, Dim3 block) {
  const std::uint32_t last = warps_in(block) - 1;
  paint_idle_key(frame, row, block);
  frame.canvas.text(row.cut_right(FoldLayout::kWarpLabelWidth), fmt::format("warp {}", last), font::kSmall,
                    frame.theme.muted);
  row = row.inset(0, size::kTight);
  row.cut_right(size::kTight);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    paint_thread(frame, row.column(lane, kWarpSize, size::kHair), last * kWarpSize + lane);
  }
}

void paint(const Frame& frame, const FoldLayout& layout) {
  const CellLayout& cells = layout.cells;
  if (layout.last_warp) paint_last_warp(frame, *layout.last_warp, layout.block);
  for (std::uint32_t cell = 0; cell < cells.cell_count(); ++cell)
    paint_thread(frame, cells.cell_rect(cell), cell * cells.members_per_cell());
  const Rect selected = cells.cell_rect(cells.cell_of(frame.selection().thread()));
  frame.canvas.fill(selected, frame.theme.accent, size::kHair);
  selection_ring(frame.canvas, selected.inset(-size::kHair), frame.theme.accent);
  label_slices(frame, cells);
  if (is_line(layout.block)) label_warp_rows(frame, layout);
}

void draw_touches(const Frame& frame, Rect area, bool narrow) {
  Canvas& canvas = frame.canvas;
  const Selection& at = frame.selection();
  const std::string thread = "Thread " + position_text(frame.launch().begin.block, at.thread());
  const std::string place = fmt::format("warp {}, lane {}", at.warp, at.lane);
  Rect title = area.cut_top(size::kTextRow);
  title.cut_left(canvas.text(title, thread, font::kSmallBold, frame.theme.text) + size::kGap);
  canvas.text(narrow ? area.cut_top(font::kBody.size) : title, place, font::kSmall, frame.theme.muted);
  area.cut_top(size::kTight);
  const TracedBlock* block = frame.navigator.block();
  if (block == nullptr) {
    draw_untraced(frame, area, Align::Left);
    return;
  }
  const float height = narrow ? 2 * font::kTitle.size + size::kTight : size::kTextRow;
  const auto room = static_cast<std::size_t>(std::max(1.0F, area.h / height));
  const std::vector<ThreadTouch> touches = at_most(room, block->touches(at.warp, at.lane));
  if (touches.empty()) canvas.paragraph(area, "touches no memory", font::kSmall, frame.theme.muted);
  for (const ThreadTouch& touch : touches) {
    Rect row = area.cut_top(height);
    const std::string more = touch.count == 1 ? ""
                                              : fmt::format("first of {}{}", grouped(touch.count),
                                                            block->trace().warps[at.warp].capped ? "+" : "");
    Rect words = narrow ? row.cut_top(font::kTitle.size) : row.cut_left(kVerbWidth);
    words.cut_left(canvas.text(words, access_verb(touch.kind), font::kSmall, frame.theme.muted) + size::kGap);
    const std::string element = block->element(touch.space, touch.first_address);
    row.cut_left(fitted_text(canvas, row, element, font::kCode, frame.theme.of(touch.space)) + size::kGap);
    if (canvas.text_width(more, font::kSmall) > (narrow ? words : row).w) continue;
    canvas.text(narrow ? words : row, more, font::kSmall, frame.theme.comment);
  }
}

}  // namespace

void draw_fold_picture(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const LaunchBegin& begin = frame.launch().begin;
  const std::optional<std::uint32_t> sm = frame.navigator.selected_sm();
  heading(canvas, area, "Block " + position_text(begin.grid, frame.selection().block),
          sm ? fmt::format("on SM {}", *sm) : "");
  Rect rule = area.cut_top(size::kTextRow);
  rule.cut_left(canvas.text(rule, fold_rule(begin.block), font::kSmall, frame.theme.muted) + size::kPad);
  area.cut_top(size::kGap);
  if (is_line(begin.block) && idle_lanes(begin.block) != 0) {
    if (rule.w < kIdleKeyWidth) rule = area.cut_top(size::kTextRow + size::kGap).cut_top(size::kTextRow);
    paint_idle_key(frame, rule, begin.block);
  }

  const FoldLayout layout = FoldLayout::of(begin.block, area, canvas.metrics());
  paint(frame, layout);
  answer(frame, respond(layout, canvas.mouse()));
  draw_touches(frame, layout.touches, layout.is_beside);
  const Pointer pointer = canvas.pointer(area);
  if (!layout.thread_at(pointer.position)) return;
  if (pointer.double_clicked) frame.ask(action::Show{View::Block});
}

}  // namespace wg::viz
