#include "viz/views/arrays/array_picture.h"

#include <fmt/format.h>
#include <imgui.h>

#include <cmath>

#include "core/analysis/arrays/elements.h"
#include "viz/model/cell_layout.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr Point kMinCell{5, 5};
constexpr Point kMinSmallCell{3, 3};
constexpr Point kReadableCell{54, 27};
constexpr Point kMaxCell{130, 64};
constexpr float kRampWidth = 90;
constexpr float kWheelCells = 3;
constexpr int kRampSteps = 12;
constexpr std::size_t kMaxKeyedBlocks = 5;

/// The cells of a grid, placed.
struct Placed {
  ArrayGrid grid;
  Rect bounds;
  float gap = 0;

  [[nodiscard]] Rect cell(std::size_t row, std::size_t column) const {
    return bounds.row(row, grid.rows.size(), gap).column(column, grid.columns.size(), gap);
  }
};

/// A cell in sight, at the cursor.
struct Shown {
  std::int64_t cell = 0;
  Rect rect;
  CellState state;
  std::span<const ArrayHistory::Touch> past;
};

/// Every how many cells get a label that needs `room`. A power of two, so that labels are even and fall on warps.
std::int64_t label_step(float room, float pitch) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::ceil(room / pitch))));
}

/// For a traced block.
Color block_color(const Frame& frame, std::uint64_t block) {
  const auto& traces = frame.launch().traces;
  return frame.theme.owner(std::distance(traces.begin(), traces.find(block)));
}

class Painter {
 public:
  explicit Painter(const ArrayPicture& picture)
      : picture_(picture),
        frame_(picture.frame),
        canvas_(frame_.canvas),
        theme_(frame_.theme),
        block_(*frame_.navigator.block()),
        history_(block_.history(picture.array)),
        highest_(picture.shape == ArrayShape::Image ? theme_.selection
                                                    : theme_.of(frame_.launch().arrays[picture.array].space)),
        lowest_(picture.shape == ArrayShape::Image ? theme_.background : theme_.dim(highest_)),
        parts_(history_.cells_per_element()),
        begun_(frame_.navigator.events_begun()),
        own_(block_.cells_of_thread(picture.array, frame_.selection().thread())) {
    const EventOrder& order = block_.order();
    const double clock = frame_.navigator.cursor().block_clock();
    const EventDetail* event = frame_.navigator.event();
    if (event != nullptr && order.start(event->id) <= clock)
      requested_ = block_.cells_reached(picture.array, event->id, ~0U);
    if (const std::size_t stage = order.stage_at(clock); stage > 0)
      stage_begin_ = order.begun_by(order.barrier_releases()[stage - 1]);
  }

  [[nodiscard]] Placed place(Rect area, Point least, bool labelled, GridShift& shift) const {
    Placed placed{picture_.grid.around(anchor(), static_cast<std::size_t>(area.h / least.y),
                                       static_cast<std::size_t>(area.w / least.x), shift)};
    const auto rows = static_cast<float>(placed.grid.rows.size());
    const auto columns = static_cast<float>(placed.grid.columns.size());
    Point pitch{std::min(area.w / columns, kMaxCell.x), std::min(area.h / rows, kMaxCell.y)};
    const float stretch = picture_.shape == ArrayShape::Image ? 1.0F : labelled ? 4.0F : 3.0F;
    pitch = {std::min(pitch.x, stretch * pitch.y), std::min(pitch.y, stretch * pitch.x)};
    const auto whole_pixels = [&](float length) {
      return std::max(1.0F, std::floor(length / canvas_.pixel())) * canvas_.pixel();
    };
    const bool has_gaps = picture_.shape != ArrayShape::Image && std::min(pitch.x, pitch.y) >= 4 * canvas_.pixel();
    placed.gap = has_gaps ? canvas_.pixel() * (pitch.y > size::kPad ? 2 : 1) : 0;
    placed.bounds = {area.x, area.y, whole_pixels(pitch.x) * columns - placed.gap,
                     whole_pixels(pitch.y) * rows - placed.gap};
    return placed;
  }

  void draw_cells(const Placed& placed, bool labelled) {
    const std::vector<Shown> cells = cells_in(placed);
    find_range(cells);
    for (const Shown& shown : cells) draw_cell(shown, labelled);
    for (const Rect& run : own_runs(cells, placed.gap))
      canvas_.outline(run.inset(-2), theme_.selection, size::kCellRadius, labelled ? size::kLine : 2);
    const std::optional<Element>& chosen = frame_.selection().element;
    if (!chosen || chosen->array != picture_.array) return;
    for (const Shown& shown : std::ranges::equal_range(cells, chosen->cell, {}, &Shown::cell))
      selection_ring(canvas_, shown.rect.inset(-size::kHair), theme_.warning);
  }

  /// The indices of as many rows and columns as there is room for. A line stands for those that are left out.
  void draw_edges(const Placed& placed, float left_width) const {
    const ArrayGrid& grid = placed.grid;
    const Rect first = placed.cell(0, 0);
    const std::int64_t row_step = label_step(font::kTiny.size + size::kLine, first.h + placed.gap);
    float free_from = 0;
    for (std::size_t row = 0; row < grid.rows.size(); ++row) {
      const Rect cell = placed.cell(row, 0);
      const bool skips = row > 0 && grid.rows[row] != grid.rows[row - 1] + 1;
      if (skips) canvas_.fill({cell.x - size::kTight, cell.y - 2, placed.bounds.w + size::kTight, 2}, theme_.muted);
      const Rect label = Rect{cell.x - left_width, cell.y, left_width - size::kGap, cell.h}.centered(
          left_width - size::kGap, font::kTiny.size);
      if (label.y < free_from || (row > 0 && !skips && grid.rows[row] % row_step != 0)) continue;
      canvas_.text(label, row_label(grid.rows[row]), font::kTiny, theme_.muted, Align::Right);
      free_from = label.bottom() + size::kHair;
    }
    const auto column_label = [&](std::int64_t column) {
      return fmt::format("{}{}", picture_.shape == ArrayShape::Vector ? "+" : "", column / parts_);
    };
    const std::int64_t column_step =
        parts_ * label_step(canvas_.text_width(column_label(grid.columns.back()), font::kTiny) + size::kGap,
                            static_cast<float>(parts_) * (first.w + placed.gap));
    free_from = 0;
    for (std::size_t column = 0; column < grid.columns.size(); ++column) {
      const Rect cell = placed.cell(0, column);
      const bool skips = column > 0 && grid.columns[column] != grid.columns[column - 1] + 1;
      if (skips) canvas_.fill({cell.x - 2, cell.y - size::kTight, 2, placed.bounds.h + size::kTight}, theme_.muted);
      if (!skips && grid.columns[column] % column_step != 0 && std::ssize(grid.columns) >= column_step) continue;
      const std::string text = column_label(grid.columns[column]);
      const Rect label = Rect{cell.x, cell.y - font::kTitle.size, cell.w, font::kTitle.size}.centered(
          canvas_.text_width(text, font::kTiny), font::kTiny.size);
      if (label.x < free_from) continue;
      canvas_.text(label, text, font::kTiny, theme_.muted);
      free_from = label.right() + size::kTight;
    }
  }

  [[nodiscard]] std::string row_label(std::int64_t row) const {
    if (picture_.grid.width == history_.cells_per_thread()) return fmt::format("thread {}", row);
    return std::to_string(picture_.shape == ArrayShape::Vector ? floor_divide(row * picture_.grid.width, parts_) : row);
  }

  void draw_key(Rect row) const {
    if (picture_.coloring == ArrayColoring::Value && range_ && !history_.is_pixel()) {
      draw_ramp(row, fmt::format("{:.7g}", range_->first), fmt::format("{:.7g}", range_->second));
    } else if (picture_.coloring == ArrayColoring::Accesses) {
      draw_ramp(row, "0", std::to_string(history_.most_accesses()));
    }
    legend(canvas_, row, theme_.half(theme_.faint), "unknown", Swatch::Hatched);
    legend(canvas_, row, theme_.selection,
           "thread " + position_text(frame_.launch().begin.block, frame_.selection().thread()), Swatch::Hollow);
    legend(canvas_, row, theme_.selection, "this request", Swatch::Dot);
    if (stage_begin_) legend(canvas_, row, theme_.selection, "new since the barrier", Swatch::Underline);
  }

 private:
  /// In the order of their numbers.
  [[nodiscard]] std::vector<Shown> cells_in(const Placed& placed) const {
    std::vector<Shown> cells;
    cells.reserve(placed.grid.rows.size() * placed.grid.columns.size());
    std::size_t walk = 0;
    for (std::size_t row = 0; row < placed.grid.rows.size(); ++row) {
      for (std::size_t column = 0; column < placed.grid.columns.size(); ++column) {
        const std::int64_t cell = placed.grid.rows[row] * placed.grid.width + placed.grid.columns[column];
        if (cell < history_.first_cell() || cell - history_.first_cell() >= history_.cell_count()) continue;
        const std::span<const ArrayHistory::Touch> touches = history_.touches_of(cell, walk);
        // Filled in place: copying one would take longer than finding its state.
        Shown& shown = cells.emplace_back();
        shown.cell = cell;
        shown.rect = placed.cell(row, column);
        shown.state = ArrayHistory::state_after(touches, begun_);
        shown.past = touches.first(shown.state.accesses);
      }
    }
    return cells;
  }

  /// The selected thread's cells. Small ones that touch in a row or a column are joined, or outlines would hide them.
  [[nodiscard]] std::vector<Rect> own_runs(std::span<const Shown> cells, float gap) const {
    std::vector<Rect> runs;
    auto own = own_.begin();
    for (const Shown& shown : cells) {
      if (own != own_.end() && *own < shown.cell) own = std::lower_bound(own, own_.end(), shown.cell);
      if (own == own_.end() || *own != shown.cell) continue;
      const Rect& cell = shown.rect;
      const auto meets = [&](float end, float start) { return std::abs(end + gap - start) < canvas_.pixel() / 2; };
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

  void find_range(std::span<const Shown> cells) {
    for (const Shown& shown : cells) {
      const double number = shown.state.bits ? history_.component().number(*shown.state.bits) : NAN;
      if (std::isfinite(number))
        range_ = range_ ? std::pair{std::min(range_->first, number), std::max(range_->second, number)}
                        : std::pair{number, number};
    }
  }

  /// The cell that must be in sight.
  [[nodiscard]] std::int64_t anchor() const {
    const std::optional<Element>& chosen = frame_.selection().element;
    if (chosen && chosen->array == picture_.array) return chosen->cell;
    const auto now =
        std::ranges::find_if(requested_, [&](std::int64_t cell) { return std::ranges::binary_search(own_, cell); });
    if (now != requested_.end()) return *now;
    if (!own_.empty()) return own_.front();
    return requested_.empty() ? history_.first_cell() : requested_.front();
  }

  [[nodiscard]] Color ramp(float amount) const { return lowest_.toward(highest_, amount); }

  void draw_ramp(Rect& row, std::string_view least, std::string_view most) const {
    row.cut_left(canvas_.text(row, least, font::kSmall, theme_.muted) + size::kTight);
    const Rect bar = row.cut_left(kRampWidth).inset(0, size::kRadius);
    for (int step = 0; step < kRampSteps; ++step)
      canvas_.fill(bar.column(step, kRampSteps), ramp(fraction(step, kRampSteps - 1)));
    row.cut_left(size::kTight);
    row.cut_left(canvas_.text(row, most, font::kSmall, theme_.muted) + size::kPad);
  }

  /// Empty for a cell of which the trace does not tell what the colours stand for.
  [[nodiscard]] std::optional<Color> color_of(const CellState& state) const {
    if (!state.covered) return std::nullopt;
    if (picture_.coloring == ArrayColoring::Accesses) return ramp(fraction(state.accesses, history_.most_accesses()));
    if (picture_.coloring != ArrayColoring::Value && !state.owner) return theme_.waiting;
    if (picture_.coloring == ArrayColoring::Block) return block_color(frame_, frame_.selection().block);
    if (picture_.coloring != ArrayColoring::Value) return theme_.owner(owner_number(state));
    if (!state.bits) return std::nullopt;
    if (history_.is_pixel())
      return Color{static_cast<std::uint8_t>(*state.bits), static_cast<std::uint8_t>(*state.bits >> 8),
                   static_cast<std::uint8_t>(*state.bits >> 16)};
    const double number = history_.component().number(*state.bits);
    return std::isfinite(number) ? ramp(fraction(number - range_->first, range_->second - range_->first))
                                 : theme_.error;
  }

  [[nodiscard]] std::uint64_t owner_number(const CellState& state) const {
    if (picture_.coloring == ArrayColoring::Block) return frame_.selection().block;
    return picture_.coloring == ArrayColoring::Warp ? *state.owner / kWarpSize : *state.owner;
  }

  [[nodiscard]] std::string label_of(const CellState& state) const {
    if (picture_.coloring == ArrayColoring::Accesses) return std::to_string(state.accesses);
    if (picture_.coloring != ArrayColoring::Value) return state.owner ? std::to_string(owner_number(state)) : "";
    const Component component = history_.component();
    const double number = component.number(*state.bits);
    if (!component.is_float()) return cell_text(history_, state.bits);
    return std::abs(number) < 1e3 || std::abs(number) >= 1e6 ? fmt::format("{:.4g}", number)
                                                             : fmt::format("{:.0f}", number);
  }

  [[nodiscard]] bool is_new(std::span<const ArrayHistory::Touch> past) const {
    for (auto touch = past.rbegin(); touch != past.rend() && touch->rank >= *stage_begin_; ++touch) {
      if (touch->kind != SiteKind::Load) return true;
    }
    return false;
  }

  void draw_cell(const Shown& shown, bool labelled) const {
    const auto& [cell, rect, state, past] = shown;
    const std::optional<Color> color = color_of(state);
    const Color ink = color ? theme_.ink_on(*color) : theme_.text;
    if (color) {
      canvas_.fill(rect, *color, picture_.shape == ArrayShape::Image ? 0 : size::kHair);
    } else {
      canvas_.hatch(rect, theme_.half(theme_.faint));
    }
    const bool readable = labelled && rect.h >= font::kTiny.size && picture_.shape != ArrayShape::Image;
    if (color && readable) cell_label(canvas_, rect, label_of(state), ink);
    if (stage_begin_ && labelled && is_new(past))
      canvas_.fill(Rect{rect}.cut_bottom(std::min(size::kLine, rect.h / 4)), theme_.selection);
    if (std::ranges::binary_search(requested_, cell)) {
      const float side = std::min({size::kRadius, rect.w * (readable ? 0.16F : 0.7F), rect.h * 0.7F});
      canvas_.fill(readable ? Rect{rect.x + side / 3, rect.y + side / 3, side, side} : rect.centered(side, side), ink,
                   side);
    }
    if (!labelled) return;
    const Pointer pointer = canvas_.pointer(rect);
    if (!pointer.hovered) return;
    const Element element{picture_.array, cell};
    canvas_.set_tooltip(
        fmt::format("{} = {}, {} so far",
                    cell_name(frame_, element, picture_.shape == ArrayShape::Vector ? 0 : picture_.grid.width),
                    cell_text(history_, state.bits), counted(state.accesses, "access")));
    if (pointer.clicked)
      frame_.ask(action::SelectElement{frame_.selection().element == element ? std::nullopt : std::optional(element)});
  }

  const ArrayPicture& picture_;
  const Frame& frame_;
  Canvas& canvas_;
  const Theme& theme_;
  const TracedBlock& block_;
  const ArrayHistory& history_;
  /// The ends of the ramp.
  Color highest_;
  Color lowest_;
  /// The edges count elements, of this many cells each.
  std::int64_t parts_;
  std::size_t begun_;
  /// How many events had begun at the last barrier, if there has been one.
  std::optional<std::size_t> stage_begin_;
  /// The least and greatest value in sight, which the colours run between.
  std::optional<std::pair<double, double>> range_;
  /// The cells of the selected thread, and those of the request at the cursor.
  const std::vector<std::int64_t>& own_;
  std::vector<std::int64_t> requested_;
};

}  // namespace

bool ArrayPicture::draw(Rect area, bool zoomed, GridShift& shift) const {
  Painter painter(*this);
  const float left = size::kGap + size::kTight +
                     std::max(frame.canvas.text_width(painter.row_label(grid.rows.back()), font::kTiny),
                              frame.canvas.text_width(painter.row_label(grid.rows.front()), font::kTiny));
  Rect cells = area;
  cells.cut_bottom(size::kTextRow + size::kGap);
  cells.cut_top(font::kTitle.size + size::kTight);
  cells.cut_left(left);
  (ImGui::GetIO().KeyShift ? shift.columns : shift.rows) -=
      std::lround(kWheelCells * frame.canvas.pointer(cells).wheel);
  const Placed placed = painter.place(cells, zoomed ? kReadableCell : kMinCell, true, shift);
  painter.draw_cells(placed, true);
  painter.draw_edges(placed, left);
  painter.draw_key({area.x, placed.bounds.bottom() + size::kGap, area.w, size::kTextRow});
  return placed.grid.rows.size() < grid.rows.size() || placed.grid.columns.size() < grid.columns.size();
}

void ArrayPicture::draw_small(Rect area) const {
  Painter painter(*this);
  GridShift none;
  painter.draw_cells(painter.place(area, kMinSmallCell, false, none), false);
}

void draw_block_map(const Frame& frame, const BlockMap& map, Rect area) {
  Canvas& canvas = frame.canvas;
  const Dim3 grid = frame.launch().begin.grid;
  const auto& traces = frame.launch().traces;
  const auto columns = static_cast<std::size_t>(map.columns);
  const std::size_t rows = divide_up(map.blocks.size(), columns);
  area.cut_top(size::kGap);
  const Rect note = area.cut_bottom(size::kTextRow);
  Rect key = area.cut_bottom(size::kHeading);
  area.h = std::min(area.h, static_cast<float>(rows) * kMaxCell.y);
  const Tiling tiling{static_cast<std::uint32_t>(columns), static_cast<std::uint32_t>(rows)};
  for (std::uint32_t bin = 0; bin < map.blocks.size(); ++bin) {
    const Rect cell = tiling.tile(area, bin, 0);
    if (!map.blocks[bin]) {
      canvas.hatch(cell, frame.theme.dim(frame.theme.faint));
      continue;
    }
    canvas.fill(cell, block_color(frame, *map.blocks[bin]));
    if (canvas.pointer(cell).hovered) canvas.set_tooltip("Block " + position_text(grid, *map.blocks[bin]));
    if (canvas.pointer(cell).clicked) frame.ask(action::SelectBlock{*map.blocks[bin]});
  }
  legend(canvas, key, frame.theme.half(frame.theme.faint), "unknown", Swatch::Hatched);
  std::size_t keyed = 0;
  for (const auto& [block, trace] : traces) {
    if (keyed++ < kMaxKeyedBlocks)
      legend(canvas, key, block_color(frame, block), "block " + position_text(grid, block));
  }
  canvas.text(note,
              fmt::format("The whole array, {} to a cell. Only traced blocks are known.",
                          counted(map.cells_per_bin, map.has_components ? "component" : "element")),
              font::kSmall, frame.theme.muted);
}

std::string cell_name(const Frame& frame, Element element, std::int64_t width) {
  const ArrayHistory& history = frame.navigator.block()->history(element.array);
  const Array& array = frame.launch().arrays[element.array];
  const std::uint64_t address = history.address_of(element.cell);
  if (history.cells_per_thread() != 0) {
    return fmt::format("{} of thread {}", element_text(array, 0, address),
                       position_text(frame.launch().begin.block, element.cell / history.cells_per_thread()));
  }
  return element_text(array, array.element_bytes == 0 ? 0 : width * history.component().bytes / array.element_bytes,
                      address);
}

std::string cell_text(const ArrayHistory& history, std::optional<std::uint64_t> bits) {
  if (!bits) return "unknown";
  if (!history.is_pixel()) return component_text(history.component(), *bits);
  std::string text;
  for (std::uint32_t byte = 0; byte < history.component().bytes; ++byte)
    text += fmt::format("{}{}", byte == 0 ? "" : ", ", (*bits >> (8 * byte)) & 0xFFU);
  return text;
}

}  // namespace wg::viz
