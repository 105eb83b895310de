#include "viz/model/variables/table_layout.h"

#include <algorithm>
#include <cmath>

#include "viz/model/variables/code_text.h"

namespace wg::viz {
namespace {

constexpr std::size_t kTitleColumns = 14;
constexpr std::size_t kMostStateColumns = 30;
constexpr float kCellPadding = 26;
/// Spare width is shared out among the columns, up to this much each.
constexpr float kMostSpare = 70;

std::vector<std::string> title_rows(const std::string& title) {
  const std::size_t half = characters_in(title) / 2 + 4;
  std::vector<std::string> rows = wrapped(title, std::clamp(half, kTitleColumns, kTitleColumns + 6));
  if (rows.size() > 2) {
    rows.resize(2);
    rows[1] += "…";
  }
  return rows;
}

TableLayout in_font(const VariableTable& table, const TableLayout::Request& request, Rect area, Font font,
                    const ScreenMetrics& metrics) {
  TableLayout layout{.font = font, .title_font = {Face::Mono, std::min(font.size, font::kLargeCode.size)}};
  layout.row_height = font.size + size::kPad - size::kTight;
  const float letter = metrics.text_width("0", font);
  const auto width_of = [&](std::size_t characters, std::string_view title, Font title_font) {
    return std::max(static_cast<float>(characters) * letter, metrics.text_width(title, title_font)) + kCellPadding;
  };
  const auto longest = [](Dim3 shape) { return position_text(shape, shape.volume() - 1).size(); };
  layout.block.width = width_of(longest(request.grid), "blockIdx", {Face::Mono, font::kSmall.size});
  layout.thread.width = width_of(longest(request.block), "threadIdx", {Face::Mono, font::kSmall.size});
  layout.state.width = static_cast<float>(std::clamp<std::size_t>(table.state_characters(), 5, kMostStateColumns)) *
                           metrics.text_width("0", {Face::Mono, font::kSmall.size}) +
                       kCellPadding;

  std::vector<TableLayout::Column> all;
  for (const auto& [subject, column] : table.columns()) {
    TableLayout::Column& placed = all.emplace_back(subject, title_rows(column.title));
    for (const std::string& row : placed.title)
      placed.band.width =
          std::max(placed.band.width, width_of(std::max<std::size_t>(column.characters, 2), row, layout.title_font));
  }
  const float room = area.w - layout.block.width - layout.thread.width - layout.state.width;
  const auto end_from = [&](std::size_t first) {
    std::size_t end = first;
    for (float left = room; end < all.size() && ((left -= all[end].band.width) >= 0 || end == first);) ++end;
    return end;
  };
  std::size_t first = std::min({request.first_column, request.needed_column.value_or(SIZE_MAX), all.size()});
  while (request.needed_column && first < *request.needed_column && end_from(first) <= *request.needed_column) ++first;
  while (first > 0 && end_from(first - 1) == all.size()) --first;
  layout.first_column = first;
  layout.columns.assign(all.begin() + static_cast<std::ptrdiff_t>(first),
                        all.begin() + static_cast<std::ptrdiff_t>(end_from(first)));

  float spare = room;
  for (const TableLayout::Column& column : layout.columns) spare -= column.band.width;
  const float more = std::clamp(spare / static_cast<float>(layout.columns.size() + 2), 0.0F, kMostSpare);
  float x = area.x;
  const auto place = [&](TableLayout::Band& band) {
    band = {x, band.width + more};
    x += band.width;
  };
  place(layout.block);
  place(layout.thread);
  for (TableLayout::Column& column : layout.columns) place(column.band);
  layout.state = {x, area.right() - x};

  const bool has_two_rows = std::ranges::any_of(all, [](const auto& column) { return column.title.size() > 1; });
  layout.head = area.cut_top((has_two_rows ? 2 : 1) * layout.title_font.size + size::kPad);
  layout.body = area;
  layout.body.h = std::max(1.0F, std::floor(area.h / layout.row_height)) * layout.row_height;
  return layout;
}

}  // namespace

TableLayout TableLayout::of(const VariableTable& table, const Request& request, Rect area,
                            const ScreenMetrics& metrics) {
  for (const Font font : {font::kValue, font::kLargeCode}) {
    TableLayout layout = in_font(table, request, area, font, metrics);
    const bool has_all_rows = static_cast<float>(table.size()) * layout.row_height <= layout.body.h + 1;
    if (layout.columns.size() == table.columns().size() && (has_all_rows || font.size != font::kValue.size))
      return layout;
  }
  return in_font(table, request, area, font::kCode, metrics);
}

}  // namespace wg::viz
