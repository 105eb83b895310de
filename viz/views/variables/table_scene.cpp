#include "viz/views/variables/table_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "viz/model/variables/code_text.h"
#include "viz/model/variables/table_layout.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr Font kTableNoteFont{Face::Mono, font::kSmall.size};

Color cell_ink(const Theme& theme, VariableTable::Cell::Look look) {
  using enum VariableTable::Cell::Look;
  return look == Value ? theme.working : look == True ? theme.text : look == False ? theme.waste : theme.faint;
}

void paint_table_head(const Frame& frame, const TableLayout& layout, const VariableTable& table) {
  Canvas& canvas = frame.canvas;
  Rect head = layout.head;
  canvas.fill(head.cut_bottom(size::kHair), frame.theme.faint);
  head.cut_bottom(size::kTight);
  const Rect last_row{head.x, head.bottom() - layout.title_font.size, head.w, layout.title_font.size};
  canvas.text(layout.block.in(last_row), "blockIdx", kTableNoteFont, frame.theme.muted, Align::Center);
  canvas.text(layout.thread.in(last_row), "threadIdx", kTableNoteFont, frame.theme.muted, Align::Center);
  for (const TableLayout::Column& column : layout.columns) {
    Rect row = column.band.in(last_row);
    row.y -= static_cast<float>(column.title.size() - 1) * row.h;
    for (const std::string& text : column.title) {
      canvas.text(row, text, layout.title_font, frame.theme.text, Align::Center);
      row.y += row.h;
    }
    if (canvas.pointer(column.band.in(head)).hovered) canvas.set_tooltip(table.columns().at(column.subject).tip);
  }
}

void paint_table_row(const Frame& frame, const TableLayout& layout, const VariableTable::Row& row, Rect rect) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const LaunchBegin& begin = frame.launch().begin;
  const bool is_selected = row.thread == frame.selection().thread_id();
  const Pointer pointer = canvas.pointer(rect);
  const Color block = theme.owner(row.thread.block);
  if (row.thread.thread == 0) canvas.fill({rect.x, rect.y, rect.w, size::kHair}, theme.raised);
  if (is_selected || pointer.hovered) canvas.fill(rect, is_selected ? theme.highlight : theme.panel, size::kRadius);
  if (is_selected) canvas.outline(rect, theme.selection, size::kRadius, size::kLine);
  canvas.text(layout.block.in(rect), position_text(begin.grid, row.thread.block), layout.font, block, Align::Center);
  const Rect chip = layout.thread.in(rect).inset(size::kGap, size::kTight);
  canvas.fill(chip, row.is_stopped ? theme.raised : block, size::kRadius);
  canvas.text(layout.thread.in(rect), position_text(begin.block, row.thread.thread), layout.font,
              row.is_stopped ? theme.muted : theme.ink_on(block), Align::Center);
  for (const TableLayout::Column& column : layout.columns) {
    const Rect place = column.band.in(rect);
    const auto found = row.cells.find(column.subject);
    if (found == row.cells.end()) {
      canvas.fill(place.centered(size::kTight, size::kTight), theme.raised, size::kTight / 2);
      if (canvas.pointer(place).hovered) canvas.set_tooltip(column.subject.is_condition ? "Not tested" : "No value");
      continue;
    }
    const VariableTable::Cell& cell = found->second;
    const Color ink = cell_ink(theme, cell.look);
    if (cell.is_new) {
      canvas.fill(place.inset(size::kTight), theme.dim(ink), size::kRadius);
      canvas.outline(place.inset(size::kTight), ink, size::kRadius, size::kHair);
    }
    canvas.text(place, cell.text, layout.font, ink, Align::Center);
    if (!cell.tip.empty() && canvas.pointer(place).hovered) canvas.set_tooltip(cell.tip);
  }
  const Rect state = layout.state.in(rect).inset(size::kGap, 0);
  const std::string shown = cut_to_fit(row.state, state.w, kTableNoteFont, canvas.metrics());
  canvas.text(state, shown, kTableNoteFont, theme.muted);
  if (shown != row.state && canvas.pointer(state).hovered) canvas.set_tooltip(row.state);
  if (!pointer.clicked) return;
  if (row.thread.block != frame.selection().block) frame.ask(action::SelectBlock{row.thread.block});
  frame.ask(action::SelectThread{row.thread.thread / kWarpSize, row.thread.thread % kWarpSize});
}

class TableScene : public MapScene {
 public:
  Headline headline(const Frame& frame) override {
    table_.follow(frame.navigator);
    return {table_.headline()};
  }

  std::string draw(const Frame& frame, Rect area) override {
    Canvas& canvas = frame.canvas;
    table_.follow(frame.navigator);
    const std::optional<std::size_t> selected = table_.index_of(frame.selection().thread_id());
    // The rows that were last in sight say how wide the columns must be.
    for (std::size_t index = first_row_; index < std::min(first_row_ + kRowsInSight, table_.size()); ++index)
      table_.row(index);
    Rect top = area.cut_top(size::kControl);
    area.cut_right(size::kPad);
    const TableLayout layout = TableLayout::of(
        table_, {frame.launch().begin.grid, frame.launch().begin.block, first_column_, column_to_show(frame, selected)},
        area, canvas.metrics());
    first_column_ = layout.first_column;
    draw_paging(frame, layout, top);
    if (!table_.parameters().empty()) {
      canvas.text(top, cut_to_fit("All have " + table_.parameters(), top.w, kTableNoteFont, canvas.metrics()),
                  kTableNoteFont, frame.theme.muted);
    }
    paint_table_head(frame, layout, table_);
    if (selected && std::exchange(revealed_, selected) != selected) {
      const float y = static_cast<float>(*selected) * layout.row_height;
      scroll_.reveal(y, y + layout.row_height, layout.body.h);
    }
    first_row_ = SIZE_MAX;
    scroll_.rows(canvas, layout.body, table_.size(), layout.row_height, [&](std::size_t index, Rect rect) {
      first_row_ = std::min(first_row_, index);
      paint_table_row(frame, layout, table_.row(index), rect);
    });
    first_row_ = std::min(first_row_, table_.size());
    const std::size_t blocks = frame.navigator.map().steps()->blocks().size();
    const std::uint64_t all = frame.launch().begin.grid.volume();
    return (blocks < all ? fmt::format("{} of {}; ", grouped(blocks), counted(all, "block")) : "") +
           "values from a debug build";
  }

 private:
  static constexpr std::size_t kRowsInSight = 20;

  /// When the round changes: one that it has set.
  std::optional<std::size_t> column_to_show(const Frame& frame, std::optional<std::size_t> selected) {
    const std::uint32_t round = frame.navigator.map().moment().round;
    if (std::exchange(round_, round) == round || !selected) return std::nullopt;
    for (const auto& [subject, cell] : table_.row(*selected).cells) {
      if (cell.is_new) return std::distance(table_.columns().begin(), table_.columns().find(subject));
    }
    return std::nullopt;
  }

  void draw_paging(const Frame& frame, const TableLayout& layout, Rect& row) {
    const std::size_t end = layout.first_column + layout.columns.size();
    const std::size_t all = table_.columns().size();
    if (layout.columns.size() == all) return;
    if (button_at_right(frame.canvas, row, "›", end < all ? Look::Normal : Look::Disabled, "Later columns"))
      first_column_ = end;
    if (button_at_right(frame.canvas, row, "‹", layout.first_column > 0 ? Look::Normal : Look::Disabled,
                        "Earlier columns"))
      first_column_ -= std::min(first_column_, layout.columns.size());
    row.cut_right(frame.canvas.text(row, fmt::format("columns {} to {} of {}", layout.first_column + 1, end, all),
                                    font::kSmall, frame.theme.muted, Align::Right) +
                  size::kPad);
  }

  VariableTable table_;
  Scroll scroll_;
  std::size_t first_row_ = 0;
  std::size_t first_column_ = 0;
  std::optional<std::size_t> revealed_;
  std::optional<std::uint32_t> round_;
};

}  // namespace

std::unique_ptr<MapScene> make_table_scene() { return std::make_unique<TableScene>(); }

}  // namespace wg::viz
