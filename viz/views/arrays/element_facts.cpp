#include "viz/views/arrays/element_facts.h"

#include <fmt/format.h>

#include "core/analysis/arrays/elements.h"
#include "core/trace/site_traits.h"
#include "viz/model/arrays/array_layout.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// A counter can have been touched a million times, so only the accesses around the cursor are listed.
constexpr std::size_t kMaxBefore = 6;
constexpr std::size_t kMaxListed = 40;

void draw_touch(const Frame& frame, Rect& column, const ArrayHistory& history, const ArrayHistory::Touch& touch,
                bool is_past) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const TracedBlock& block = *frame.navigator.block();
  const EventId id = block.order().interleaved()[touch.rank];
  const LaneAccess access{id, touch.thread % kWarpSize, history.address_of(touch.cell)};
  const bool writes = traits_of(touch.kind).writes;
  Rect entry = column.cut_top(2 * font::kTitle.size);
  if (canvas.pointer(entry).hovered) canvas.fill(entry, theme.raised, size::kCellRadius);
  if (canvas.pointer(entry).clicked) frame.ask(action::GoToEvent{id, access.lane});
  const Color color = is_past ? theme.of(block.event(id).space()) : theme.faint;
  const Rect mark =
      entry.cut_left(font::kTitle.size).row(0, 2).centered(size::kGap + size::kLine, size::kGap + size::kLine);
  canvas.outline(mark, color, mark.h, writes ? mark.h : 2);
  Rect first = entry.row(0, 2);
  if (block.site(id).file >= 0)
    first.cut_right(
        canvas.text(first, fmt::format("line {}", block.site(id).line), font::kSmall, theme.muted, Align::Right) +
        size::kGap);
  const char* verb = touch.kind == SiteKind::Atomic ? "makes it" : writes ? "writes" : "reads";
  canvas.text(
      first,
      fmt::format("{} {}", verb,
                  state_text(history, touch.cell,
                             history.state_of(touch.cell, touch.rank + 1).is_unwritten ? CellState{.is_unwritten = true}
                                                                                       : CellState{touch.after})),
      font::kSmallBold, is_past ? theme.text : theme.muted);
  canvas.text(entry.row(1, 2), "thread " + position_text(frame.launch().begin.block, touch.thread), font::kSmall,
              theme.muted);
  if (const auto load = copied_load(frame.navigator.kernel(), block.trace(), access)) {
    Rect row = column.cut_top(font::kTitle.size);
    row.cut_left(font::kTitle.size);
    const Space space = block.event(load->id).space();
    if (link_fact(canvas, row, "copy of", block.element(space, load->address), font::kCode, theme.of(space)))
      show_element(frame, *load);
  }
  column.cut_top(size::kGap);
}

}  // namespace

void draw_element_facts(const Frame& frame, Rect& column, std::int64_t width) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Element element = *frame.selection().element;
  const ArrayHistory& history = frame.navigator.block()->history(element.array);
  const CellState state = history.state_of(element.cell, frame.navigator.events_begun());
  const std::span<const ArrayHistory::Touch> touches = history.touches_of(element.cell);

  Rect title = column.cut_top(size::kHeading);
  if (button_at_right(canvas, title, "×", Look::Quiet, "Back to the current step (Escape)"))
    frame.ask(action::SelectElement{});
  const std::string name = cell_name(frame.navigator, element, width);
  fitted_text(canvas, title, name, font::kLargeCode, theme.of(frame.launch().arrays[element.array].space));
  const std::string value = state_text(history, element.cell, state);
  fitted_text(canvas, column.cut_top(font::kHero.size + size::kGap), value, font::kHero,
              state.bits ? theme.text : theme.muted);
  column.cut_top(size::kGap);
  if (touches.empty()) {
    canvas.paragraph(column,
                     state.is_of_others ? "Another block writes it. This is what the launch leaves there."
                     : state.bits || state.is_unwritten
                         ? "This block never touches it."
                         : "This block's trace never touches it, so its value is not known.",
                     font::kBody, theme.text);
    return;
  }
  heading(canvas, column, "History", counted(touches.size(), "access") + " by this block");
  const auto note = [&](std::size_t count, const char* when) {
    if (count > 0)
      canvas.text(column.cut_top(size::kTextRow), fmt::format("{} {}", grouped(count), when), font::kSmall, theme.muted,
                  Align::Center);
  };
  const std::size_t first = state.accesses - std::min<std::size_t>(state.accesses, kMaxBefore);
  const std::size_t end = std::min(touches.size(), first + kMaxListed);
  note(first, "earlier");
  for (std::size_t i = first; i <= end; ++i) {
    if (i == state.accesses) {
      Rect now = column.cut_top(size::kTextRow);
      now.cut_left(canvas.text(now, "now", font::kSmallBold, theme.accent) + size::kGap);
      canvas.fill(now.centered(now.w, 2), theme.accent);
    }
    if (i < end) draw_touch(frame, column, history, touches[i], i < state.accesses);
  }
  note(touches.size() - end, "later");
}

void show_element(const Frame& frame, LaneAccess access) {
  const TracedBlock& block = *frame.navigator.block();
  const auto array = array_at(frame.launch().arrays, block.event(access.id).space(), access.address);
  if (!array) return;
  frame.ask(action::Show{View::Data});
  frame.ask(action::SelectElement{Element{*array, block.history(*array).cell_of(access.address, access.thread())}});
}

}  // namespace wg::viz
