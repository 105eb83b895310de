#include "viz/views/gpu/fold_picture.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/model/cell_layout.h"
#include "viz/views/gpu/grid_picture.h"
#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMaxThreadPitch = 30;
constexpr float kTouchesWidth = 205;
constexpr float kTouchesHeight = 4 * size::kTextRow + size::kGap;
constexpr float kWarpLabelWidth = 68;
constexpr float kVerbWidth = 78;

/// A 1-D block is drawn one warp to a row.
bool is_line(Dim3 block) { return block.x == block.volume(); }

std::uint32_t idle_lanes(Dim3 block) { return warps_in(block) * kWarpSize - block.volume(); }

std::string fold_rule(Dim3 block) {
  std::string rule = counted(block.volume(), "thread") + " in " + counted(warps_in(block), "warp");
  if (is_line(block) || warps_in(block) == 1) return rule;
  if (block.x == kWarpSize) return rule + ", one to a row";
  if (kWarpSize % block.x == 0) return fmt::format("{} of {} rows each", rule, kWarpSize / block.x);
  return block.x % kWarpSize == 0 ? fmt::format("{}, {} to a row", rule, block.x / kWarpSize) : rule + ", x first";
}

void draw_thread(const Frame& frame, Rect cell, std::uint32_t thread) {
  const Theme& theme = frame.theme;
  const std::uint32_t warp = thread / kWarpSize;
  if (thread >= frame.launch().begin.block.volume()) {
    frame.canvas.hatch(cell, theme.waste, size::kHair);
  } else if (warp == frame.selection().warp) {
    frame.canvas.fill(cell, theme.running, size::kHair);
  } else {
    frame.canvas.fill(cell, warp % 2 == 0 ? theme.even_warp : theme.odd_warp, size::kHair);
  }
}

void draw_threads(const Frame& frame, const CellLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Dim3 block = frame.launch().begin.block;
  for (std::uint32_t thread = 0; thread < layout.cell_count(); ++thread) {
    draw_thread(frame, layout.cell_rect(thread), thread * layout.members_per_cell());
  }
  const Rect selected = layout.cell_rect(layout.cell_of(frame.selection().thread()));
  canvas.fill(selected, frame.theme.accent, size::kHair);
  selection_ring(canvas, selected.inset(-size::kHair), frame.theme.accent);
  label_slices(frame, layout);

  const Pointer pointer = canvas.pointer(layout.bounds());
  const auto thread = pointer.hovered ? layout.member_at(pointer.position) : std::nullopt;
  if (!thread || *thread >= block.volume()) return;
  const action::SelectThread choice{static_cast<std::uint32_t>(*thread / kWarpSize),
                                    static_cast<std::uint32_t>(*thread % kWarpSize)};
  canvas.set_tooltip(
      fmt::format("Thread {}: warp {}, lane {}", position_text(block, *thread), choice.warp, choice.lane));
  if (pointer.dragging) frame.ask(choice);
  if (pointer.double_clicked) frame.ask(action::Show{View::Block});
}

void label_warp_rows(const Frame& frame, const CellLayout& layout) {
  const std::uint32_t warps = warps_in(frame.launch().begin.block);
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    const bool selected = warp == frame.selection().warp;
    if (!selected && layout.pitch().y < font::kTiny.size) continue;
    const Rect row = layout.cell_rect(layout.cell_of(warp * kWarpSize));
    frame.canvas.text({layout.bounds().right() + size::kTight, row.y, kWarpLabelWidth, row.h},
                      fmt::format("warp {}", warp), font::kTiny, selected ? frame.theme.text : frame.theme.muted);
  }
}

/// The idle lanes of a 2- or 3-D block have no place in its shape, so its last warp is drawn apart.
void draw_last_warp(const Frame& frame, Rect row) {
  const std::uint32_t last = warps_in(frame.launch().begin.block) - 1;
  frame.canvas.text(row.cut_right(kWarpLabelWidth), fmt::format("warp {}", last), font::kTiny, frame.theme.muted);
  row = row.inset(0, size::kTight);
  row.cut_right(size::kTight);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    draw_thread(frame, row.column(lane, kWarpSize, size::kHair), last * kWarpSize + lane);
  }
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
    row.cut_left(fitted_text(canvas, row, element, font::kLargeCode, frame.theme.of(touch.space)) + size::kGap);
    canvas.text(narrow ? words : row, more, font::kTiny, frame.theme.comment);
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
  const bool line = is_line(begin.block);
  if (const std::uint32_t idle = idle_lanes(begin.block); idle != 0) {
    Rect key = line ? rule : area.cut_bottom(size::kTextRow);
    legend(canvas, key, frame.theme.waste, counted(idle, "idle lane"), Swatch::Hatched);
    if (!line) draw_last_warp(frame, key);
  }

  const Dim3 shape = line ? Dim3{kWarpSize, warps_in(begin.block), 1} : begin.block;
  const CellLimits limits{.min_pitch = 2 * canvas.pixel(),
                          .max_pitch = kMaxThreadPitch,
                          .max_stretch = line ? 2.2F : 1.3F,
                          .pixel = canvas.pixel(),
                          .slice_label = font::kSmall.size};
  const float labels = line ? kWarpLabelWidth + size::kTight : 0;
  const CellLayout above(shape, {area.x, area.y, area.w - labels, area.h - kTouchesHeight}, limits);
  const CellLayout beside(shape, {area.x, area.y, area.w - kTouchesWidth - size::kPad, area.h}, limits);
  const bool narrow = !line && beside.pitch().x * beside.pitch().y > above.pitch().x * above.pitch().y;
  const CellLayout& layout = narrow ? beside : above;
  draw_threads(frame, layout);
  if (line) label_warp_rows(frame, layout);
  if (narrow) {
    area.cut_left(layout.bounds().w + size::kPad);
  } else {
    area.cut_top(layout.bounds().h + size::kTight);
  }
  draw_touches(frame, area, narrow);
}

}  // namespace wg::viz
