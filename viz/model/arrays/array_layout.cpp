#include "viz/model/arrays/array_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr Point kMinCell{5, 5};
constexpr Point kMinSmallCell{3, 3};
constexpr Point kReadableCell{66, 30};
constexpr float kWheelCells = 3;

/// Every how many cells get a label that needs `room`. A power of two, so that labels are even and fall on warps.
std::int64_t label_step(float room, float pitch) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::ceil(room / pitch))));
}

/// The edges count elements, which may have several cells each.
std::string row_label(const ArrayHistory& history, const ShownArray& array, std::int64_t row) {
  if (array.grid.width == history.cells_per_thread()) return fmt::format("thread {}", row);
  if (const std::int64_t rows = array.rows_per_slice; rows != 0)
    return fmt::format("[{}][{}]", floor_divide(row, rows), row - floor_divide(row, rows) * rows);
  return std::to_string(
      array.shape == ArrayShape::Vector ? floor_divide(row * array.grid.width, history.cells_per_element()) : row);
}

std::vector<std::int64_t> requested_cells(const Navigator& navigator, std::size_t array) {
  const TracedBlock& block = *navigator.block();
  const EventDetail* event = navigator.event();
  if (event == nullptr || block.order().start(event->id) > navigator.cursor().block_clock()) return {};
  return block.cells_reached(array, event->id, ~0U);
}

/// The cell that must be in sight.
std::int64_t leading_cell(const Navigator& navigator, const ArrayLayout& layout, std::span<const std::int64_t> own) {
  const std::optional<Element>& chosen = navigator.selection().element;
  if (chosen && chosen->array == layout.array) return chosen->cell;
  const std::vector<std::int64_t>& requested = layout.requested;
  const auto now = std::ranges::find_if(requested, [&](auto cell) { return std::ranges::binary_search(own, cell); });
  if (now != requested.end()) return *now;
  if (!own.empty()) return own.front();
  return requested.empty() ? navigator.block()->history(layout.array).first_cell() : requested.front();
}

void size_cells(ArrayLayout& layout, Rect area, float pixel) {
  const auto rows = static_cast<float>(layout.in_sight.rows.size());
  const auto columns = static_cast<float>(layout.in_sight.columns.size());
  Point pitch{std::min(area.w / columns, kMaxArrayCell.x), std::min(area.h / rows, kMaxArrayCell.y)};
  const float stretch = layout.shape == ArrayShape::Image ? 1.0F : layout.is_labelled ? 4.0F : 3.0F;
  pitch = {std::min(pitch.x, stretch * pitch.y), std::min(pitch.y, stretch * pitch.x)};
  const auto whole_pixels = [&](float length) { return std::max(1.0F, std::floor(length / pixel)) * pixel; };
  const bool has_gaps = layout.shape != ArrayShape::Image && std::min(pitch.x, pitch.y) >= 4 * pixel;
  layout.gap = has_gaps ? pixel * (pitch.y > size::kPad ? 2 : 1) : 0;
  layout.bounds = {area.x, area.y, whole_pixels(pitch.x) * columns - layout.gap,
                   whole_pixels(pitch.y) * rows - layout.gap};
}

void list_cells(ArrayLayout& layout, const ArrayHistory& history, std::size_t begun) {
  const ArrayGrid& grid = layout.in_sight;
  layout.cells.reserve(grid.rows.size() * grid.columns.size());
  std::size_t walk = 0;
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    for (std::size_t column = 0; column < grid.columns.size(); ++column) {
      const std::int64_t number = grid.rows[row] * grid.width + grid.columns[column];
      if (number < history.first_cell() || number - history.first_cell() >= history.cell_count()) continue;
      const std::span<const ArrayHistory::Touch> touches = history.touches_of(number, walk);
      // Filled in place: copying one would take longer than finding its state.
      ArrayLayout::Cell& cell = layout.cells.emplace_back();
      cell.number = number;
      cell.rect = layout.rect_of(row, column);
      cell.state = history.state_after(number, touches, begun);
      cell.past = touches.first(cell.state.accesses);
    }
  }
}

std::vector<Rect> runs_of(const ArrayLayout& layout, std::span<const std::int64_t> numbers, float pixel) {
  std::vector<Rect> runs;
  auto own = numbers.begin();
  for (const ArrayLayout::Cell& shown : layout.cells) {
    if (own != numbers.end() && *own < shown.number) own = std::lower_bound(own, numbers.end(), shown.number);
    if (own == numbers.end() || *own != shown.number) continue;
    const Rect& cell = shown.rect;
    const auto meets = [&](float end, float start) { return std::abs(end + layout.gap - start) < pixel / 2; };
    Rect* last = !runs.empty() && std::min(cell.w, cell.h) < size::kPad ? &runs.back() : nullptr;
    if (last != nullptr && last->y == cell.y && last->h == cell.h && meets(last->right(), cell.x)) {
      last->w = cell.right() - last->x;
    } else if (last != nullptr && last->x == cell.x && last->w == cell.w && meets(last->bottom(), cell.y)) {
      last->h = cell.bottom() - last->y;
    } else {
      runs.push_back(cell);
    }
  }
  return runs;
}

ArrayLayout place_cells(const Navigator& navigator, const ShownArray& array, Rect area, Point least, bool is_labelled,
                        GridShift& shift, float pixel) {
  const TracedBlock& block = *navigator.block();
  const std::vector<std::int64_t>& own = block.cells_of_thread(array.index, navigator.selection().thread());
  ArrayLayout layout{.array = array.index,
                     .shape = array.shape,
                     .requested = requested_cells(navigator, array.index),
                     .is_labelled = is_labelled};
  layout.in_sight = array.grid.around(leading_cell(navigator, layout, own), static_cast<std::size_t>(area.h / least.y),
                                      static_cast<std::size_t>(area.w / least.x), shift);
  layout.is_cropped = layout.in_sight.rows.size() < array.grid.rows.size() ||
                      layout.in_sight.columns.size() < array.grid.columns.size();
  size_cells(layout, area, pixel);
  list_cells(layout, block.history(array.index), navigator.events_begun());
  layout.own_runs = runs_of(layout, own, pixel);
  return layout;
}

void label_rows(ArrayLayout& layout, const ArrayHistory& history, const ShownArray& array, float width) {
  const std::vector<std::int64_t>& rows = layout.in_sight.rows;
  const std::int64_t step = label_step(font::kTiny.size + size::kLine, layout.rect_of(0, 0).h + layout.gap);
  float free_from = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Rect cell = layout.rect_of(row, 0);
    const bool starts_slice = array.rows_per_slice != 0 && rows[row] % array.rows_per_slice == 0;
    const bool skips = row > 0 && (starts_slice || rows[row] != rows[row - 1] + 1);
    const float lead = starts_slice ? width : size::kTight;
    if (skips)
      layout.skip_lines.push_back({cell.x - lead, cell.y - 2, layout.bounds.w + lead, starts_slice ? size::kLine : 2});
    const Rect label =
        Rect{cell.x - width, cell.y, width - size::kGap, cell.h}.centered(width - size::kGap, font::kTiny.size);
    if (label.y < free_from || (row > 0 && !skips && rows[row] % step != 0)) continue;
    layout.row_labels.push_back({label, row_label(history, array, rows[row])});
    free_from = label.bottom() + size::kHair;
  }
}

void label_columns(ArrayLayout& layout, std::int64_t parts, const ScreenMetrics& metrics) {
  const std::vector<std::int64_t>& columns = layout.in_sight.columns;
  const auto text_of = [&](std::int64_t column) {
    return fmt::format("{}{}", layout.shape == ArrayShape::Vector ? "+" : "", column / parts);
  };
  const std::int64_t step = parts * label_step(metrics.text_width(text_of(columns.back()), font::kTiny) + size::kGap,
                                               static_cast<float>(parts) * (layout.rect_of(0, 0).w + layout.gap));
  float free_from = 0;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const Rect cell = layout.rect_of(0, column);
    const bool skips = column > 0 && columns[column] != columns[column - 1] + 1;
    if (skips) layout.skip_lines.push_back({cell.x - 2, cell.y - size::kTight, 2, layout.bounds.h + size::kTight});
    if (!skips && columns[column] % step != 0 && std::ssize(columns) >= step) continue;
    std::string text = text_of(columns[column]);
    const Rect label = Rect{cell.x, cell.y - font::kTitle.size, cell.w, font::kTitle.size}.centered(
        metrics.text_width(text, font::kTiny), font::kTiny.size);
    if (label.x < free_from) continue;
    layout.column_labels.push_back({label, std::move(text)});
    free_from = label.right() + size::kTight;
  }
}

}  // namespace

ArrayMargins ArrayMargins::of(const ArrayHistory& history, const ShownArray& array, Rect area,
                              const ScreenMetrics& metrics) {
  const auto width = [&](std::int64_t row) { return metrics.text_width(row_label(history, array, row), font::kTiny); };
  ArrayMargins margins{
      area, area, size::kGap + size::kTight + std::max(width(array.grid.rows.back()), width(array.grid.rows.front()))};
  margins.cells.cut_bottom(size::kTextRow + size::kGap);
  margins.cells.cut_top(font::kTitle.size + size::kTight);
  margins.cells.cut_left(margins.left);
  return margins;
}

GridShift ArrayMargins::scrolled(GridShift shift, const Mouse& mouse, bool is_sideways) const {
  (is_sideways ? shift.columns : shift.rows) -= std::lround(kWheelCells * mouse.over(cells).wheel);
  return shift;
}

ArrayLayout ArrayLayout::of(const Navigator& navigator, const ShownArray& array, const ArrayMargins& margins,
                            bool is_zoomed, GridShift& shift, const ScreenMetrics& metrics) {
  const ArrayHistory& history = navigator.block()->history(array.index);
  ArrayLayout layout =
      place_cells(navigator, array, margins.cells, is_zoomed ? kReadableCell : kMinCell, true, shift, metrics.pixel);
  label_rows(layout, history, array, margins.left);
  label_columns(layout, history.cells_per_element(), metrics);
  layout.key = {margins.area.x, layout.bounds.bottom() + size::kGap, margins.area.w, size::kTextRow};
  return layout;
}

ArrayLayout ArrayLayout::small(const Navigator& navigator, const ShownArray& array, Rect area,
                               const ScreenMetrics& metrics) {
  GridShift none;
  return place_cells(navigator, array, area, kMinSmallCell, false, none, metrics.pixel);
}

const ArrayLayout::Cell* ArrayLayout::find(std::int64_t number) const {
  const auto found = std::ranges::lower_bound(cells, number, {}, &Cell::number);
  return found != cells.end() && found->number == number ? &*found : nullptr;
}

const ArrayLayout::Cell* ArrayLayout::cell_at(Point point) const {
  const auto row = index_at({bounds.x, point.y}, in_sight.rows.size(), [this](auto i) { return rect_of(i, 0); });
  const auto column = index_at({point.x, bounds.y}, in_sight.columns.size(), [this](auto i) { return rect_of(0, i); });
  return row && column ? find(in_sight.rows[*row] * in_sight.width + in_sight.columns[*column]) : nullptr;
}

Response respond(const ArrayLayout& layout, const Navigator& navigator, const Mouse& mouse) {
  const ArrayLayout::Cell* cell = mouse.point() ? layout.cell_at(*mouse.point()) : nullptr;
  if (cell == nullptr) return {};
  const Element element{layout.array, cell->number};
  return Response::of(
      fmt::format("{} = {}, {} so far",
                  cell_name(navigator, element, layout.shape == ArrayShape::Vector ? 0 : layout.in_sight.width),
                  state_text(navigator.block()->history(layout.array), cell->number, cell->state),
                  counted(cell->state.accesses, "access")),
      mouse.clicked,
      action::SelectElement{navigator.selection().element == element ? std::nullopt : std::optional(element)});
}

std::string cell_name(const Navigator& navigator, Element element, std::int64_t width) {
  const ArrayHistory& history = navigator.block()->history(element.array);
  Array array = navigator.block()->arrays()[element.array];
  const std::uint32_t bytes = history.component().bytes;
  // The user may have chosen other rows than the kernel's.
  const std::uint64_t row = array.element_bytes == 0 ? 0 : width * bytes / array.element_bytes;
  if (history.cells_per_thread() == 0 && row != row_elements_of(array)) {
    array.extents.clear();
    array.row_bytes = array.slice_bytes = 0;
    if (row != 0)
      array.extents = {std::max<std::uint64_t>(1, array.bytes / array.element_bytes / row),
                       std::max<std::uint64_t>(1, row / array.channels)};
  }
  std::string name = element_text(array, history.address_of(element.cell), bytes);
  if (history.cells_per_thread() == 0) return name;
  return fmt::format("{} of thread {}", name,
                     position_text(navigator.launch()->begin.block, element.cell / history.cells_per_thread()));
}

std::string state_text(const ArrayHistory& history, std::int64_t cell, const CellState& state) {
  const std::optional<std::uint64_t>& bits = state.bits;
  if (!bits) return state.is_unwritten ? "unwritten" : "unknown";
  if (!history.is_pixel()) return component_text(history.component_at(cell), *bits);
  std::string text;
  for (std::uint32_t byte = 0; byte < history.component().bytes; ++byte)
    text += fmt::format("{}{}", byte == 0 ? "" : ", ", (*bits >> (8 * byte)) & 0xFFU);
  return text;
}

}  // namespace wg::viz
