#include "viz/views/source/gutter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "viz/model/cell_layout.h"
#include "viz/views/block/block_view.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// Each warp has a place of its own among the marks, which is lit on the line that it is at.
void draw_warp_marks(const Frame& frame, SourceLine line, Rect area) {
  const TracedBlock* block = frame.navigator.block();
  if (block == nullptr || !frame.navigator.cursor().is_in_block()) return;
  const double clock = frame.navigator.cursor().block_clock();
  const auto warps = static_cast<std::uint32_t>(block->trace().warps.size());
  const std::uint32_t columns = warps <= 4 ? 2 : warps <= 16 ? 4 : 8;
  const std::uint32_t rows = std::max(2U, divide_up(warps, columns));
  const auto place = [&](std::uint32_t warp) { return Tiling{columns, rows}.tile(area, warp, frame.canvas.pixel()); };
  std::vector<std::uint32_t> here;
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    if (block->order().state_at(warp, clock) != WarpState::Running) continue;
    const EventId id = *block->order().event_at(warp, clock);
    if (block->line(id) != line) continue;
    for (std::uint32_t other = 0; here.empty() && other < warps; ++other)
      frame.canvas.fill(place(other), frame.theme.waiting);
    here.push_back(warp);
    frame.canvas.fill(place(warp), event_color(frame, id));
  }
  if (std::ranges::binary_search(here, frame.selection().warp)) {
    const Rect own = place(frame.selection().warp);
    frame.canvas.fill(own.centered(std::max(own.w, size::kMeter), std::max(own.h, size::kMeter)),
                      frame.theme.selection);
  }
  if (!here.empty() && frame.canvas.pointer(area).hovered)
    frame.canvas.set_tooltip(fmt::format("{} here: {}", counted(here.size(), "warp"), fmt::join(here, ", ")));
}

/// A kernel is known by the line that has its name.
bool names_kernel(std::span<const CodeLine> lines, std::uint32_t line) {
  const auto has = [&](std::uint32_t at, std::string_view text) {
    return at >= 1 && lines[at - 1].text.find(text) != std::string::npos;
  };
  return has(line, "(") && (has(line, "__global__") || (has(line - 1, "__global__") && !has(line - 1, "(")));
}

}  // namespace

void draw_gutter(const Frame& frame, const Gutter& gutter, std::span<const CodeLine> lines) {
  Canvas& canvas = frame.canvas;
  const Rect marks = gutter.marks;
  const Pointer pointer = canvas.pointer({marks.x, marks.y, gutter.number.right() - marks.x, marks.h});
  if (names_kernel(lines, gutter.line.line)) {
    const Breakpoint breakpoint{gutter.line};
    breakpoint_mark(canvas, marks, frame.navigator.control().breakpoints().contains(breakpoint), pointer.hovered);
    if (pointer.clicked) frame.ask(action::ToggleBreakpoint{breakpoint});
  } else if (gutter.thread != nullptr) {
    if (const auto round = pointer.hovered ? gutter.thread->round_for(gutter.line) : std::nullopt) {
      canvas.set_tooltip("Go to this line");
      if (pointer.clicked) frame.ask(action::GoToRound{round});
    }
  } else if (frame.navigator.block() != nullptr) {
    if (pointer.hovered) canvas.set_tooltip("Run to this line");
    if (pointer.clicked) frame.ask(action::RunToLine{gutter.line});
  }
  if (gutter.shows_warps) draw_warp_marks(frame, gutter.line, marks.inset(size::kLine));
  canvas.text(gutter.number, std::to_string(gutter.line.line), kLineNumberFont,
              pointer.hovered ? frame.theme.accent : frame.theme.faint, Align::Right);
}

}  // namespace wg::viz
