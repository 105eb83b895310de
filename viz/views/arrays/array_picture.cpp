#include "viz/views/arrays/array_picture.h"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/arrays/elements.h"
#include "core/trace/site_traits.h"
#include "viz/model/arrays/block_map_layout.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kRampWidth = 90;
constexpr int kRampSteps = 12;
constexpr std::size_t kMaxKeyedBlocks = 5;

/// For a traced block.
Color block_color(const Frame& frame, std::uint64_t block) {
  const auto& traces = frame.launch().traces;
  return frame.theme.owner(std::distance(traces.begin(), traces.find(block)));
}

class ArrayPainter {
 public:
  ArrayPainter(const Frame& frame, const ArrayLayout& layout, ArrayColoring coloring)
      : frame_(frame),
        layout_(layout),
        coloring_(coloring),
        canvas_(frame.canvas),
        theme_(frame.theme),
        history_(frame.navigator.block()->history(layout.array)),
        highest_(layout.shape == ArrayShape::Image ? theme_.selection
                                                   : theme_.of(frame.launch().arrays[layout.array].space)),
        lowest_(layout.shape == ArrayShape::Image ? theme_.background : theme_.dim(highest_)) {
    const EventOrder& order = frame.navigator.block()->order();
    if (const std::size_t stage = order.stage_at(frame.navigator.cursor().block_clock()); stage > 0)
      stage_begin_ = order.begun_by(order.barrier_releases()[stage - 1]);
    find_range();
  }

  void paint() const {
    for (const ArrayLayout::Cell& cell : layout_.cells) paint_cell(cell);
    for (const Rect& run : layout_.own_runs)
      canvas_.outline(run.inset(-2), theme_.selection, size::kCellRadius, layout_.is_labelled ? size::kLine : 2);
    const std::optional<Element>& chosen = frame_.selection().element;
    if (const ArrayLayout::Cell* cell = chosen && chosen->array == layout_.array ? layout_.find(chosen->cell) : nullptr)
      selection_ring(canvas_, cell->rect.inset(-size::kHair), theme_.warning);
    if (!layout_.is_labelled) return;
    for (const Rect& line : layout_.skip_lines) canvas_.fill(line, theme_.muted);
    for (const auto& [rect, text] : layout_.row_labels)
      canvas_.text(rect, text, font::kTiny, theme_.muted, Align::Right);
    for (const auto& [rect, text] : layout_.column_labels) canvas_.text(rect, text, font::kTiny, theme_.muted);
    paint_key(layout_.key);
  }

 private:
  void paint_key(Rect row) const {
    const bool has_range = coloring_ == ArrayColoring::Value && range_ && !history_.is_pixel();
    if (has_range && range_->first == range_->second) {
      legend(canvas_, row, lowest_, fmt::format("{:.7g}", range_->first));
    } else if (has_range) {
      paint_ramp(row, fmt::format("{:.7g}", range_->first), fmt::format("{:.7g}", range_->second));
    } else if (coloring_ == ArrayColoring::Accesses) {
      paint_ramp(row, "0", std::to_string(history_.most_accesses()));
    }
    const auto shows = [&](auto is_such) {
      return std::ranges::any_of(layout_.cells, is_such, &ArrayLayout::Cell::state);
    };
    if (shows([&](const CellState& state) { return is_blank(state); }))
      legend(canvas_, row, theme_.muted, "unwritten", Swatch::Hollow);
    if (shows([&](const CellState& state) { return !is_blank(state) && !color_of(0, state); }))
      legend(canvas_, row, theme_.half(theme_.faint), "unknown", Swatch::Hatched);
    if (coloring_ == ArrayColoring::Value && shows([](const CellState& state) { return state.is_of_others; }))
      row.cut_left(canvas_.text(row, "smaller: left by other blocks", font::kSmall, theme_.muted) + size::kPad);
    legend(canvas_, row, theme_.selection,
           "thread " + position_text(frame_.launch().begin.block, frame_.selection().thread()), Swatch::Hollow);
    legend(canvas_, row, theme_.selection, "this request", Swatch::Dot);
    if (stage_begin_) legend(canvas_, row, theme_.selection, "new since the barrier", Swatch::Underline);
  }

  void find_range() {
    for (const ArrayLayout::Cell& shown : layout_.cells) {
      const double number = shown.state.bits ? history_.component_at(shown.number).number(*shown.state.bits) : NAN;
      if (std::isfinite(number))
        range_ = range_ ? std::pair{std::min(range_->first, number), std::max(range_->second, number)}
                        : std::pair{number, number};
    }
  }

  [[nodiscard]] Color ramp(float amount) const { return lowest_.toward(highest_, amount); }

  void paint_ramp(Rect& row, std::string_view least, std::string_view most) const {
    row.cut_left(canvas_.text(row, least, font::kSmall, theme_.muted) + size::kTight);
    const Rect bar = row.cut_left(kRampWidth).inset(0, size::kRadius);
    for (int step = 0; step < kRampSteps; ++step)
      canvas_.fill(bar.column(step, kRampSteps), ramp(fraction(step, kRampSteps - 1)));
    row.cut_left(size::kTight);
    row.cut_left(canvas_.text(row, most, font::kSmall, theme_.muted) + size::kPad);
  }

  [[nodiscard]] bool is_blank(const CellState& state) const {
    return state.is_unwritten && coloring_ == ArrayColoring::Value;
  }

  /// Empty for a cell of which the trace does not tell what the colours stand for.
  [[nodiscard]] std::optional<Color> color_of(std::int64_t cell, const CellState& state) const {
    if (!state.covered && coloring_ != ArrayColoring::Value) return std::nullopt;
    if (coloring_ == ArrayColoring::Accesses) return ramp(fraction(state.accesses, history_.most_accesses()));
    if (coloring_ != ArrayColoring::Value && !state.owner) return theme_.waiting;
    if (coloring_ == ArrayColoring::Block) return block_color(frame_, frame_.selection().block);
    if (coloring_ != ArrayColoring::Value) return theme_.owner(owner_number(state));
    if (!state.bits) return std::nullopt;
    if (history_.is_pixel())
      return Color{static_cast<std::uint8_t>(*state.bits), static_cast<std::uint8_t>(*state.bits >> 8),
                   static_cast<std::uint8_t>(*state.bits >> 16)};
    const double number = history_.component_at(cell).number(*state.bits);
    return std::isfinite(number) && range_ ? ramp(fraction(number - range_->first, range_->second - range_->first))
                                           : theme_.error;
  }

  [[nodiscard]] std::uint64_t owner_number(const CellState& state) const {
    if (coloring_ == ArrayColoring::Block) return frame_.selection().block;
    return coloring_ == ArrayColoring::Warp ? *state.owner / kWarpSize : *state.owner;
  }

  [[nodiscard]] std::string label_of(std::int64_t cell, const CellState& state) const {
    if (coloring_ == ArrayColoring::Accesses) return std::to_string(state.accesses);
    if (coloring_ != ArrayColoring::Value) return state.owner ? std::to_string(owner_number(state)) : "";
    return history_.is_pixel() ? state_text(history_, cell, state)
                               : short_component_text(history_.component_at(cell), *state.bits);
  }

  [[nodiscard]] bool is_new(std::span<const ArrayHistory::Touch> past) const {
    for (auto touch = past.rbegin(); touch != past.rend() && touch->rank >= *stage_begin_; ++touch) {
      if (traits_of(touch->kind).writes) return true;
    }
    return false;
  }

  void paint_cell(const ArrayLayout::Cell& shown) const {
    const bool labelled = layout_.is_labelled;
    const auto& [cell, rect, state, past] = shown;
    const std::optional<Color> color = color_of(cell, state);
    const Color ink = color ? theme_.ink_on(*color) : theme_.text;
    if (color) {
      const bool is_smaller = state.is_of_others && layout_.shape != ArrayShape::Image;
      canvas_.fill(is_smaller ? rect.inset(rect.w / 8, rect.h / 10) : rect, *color,
                   layout_.shape == ArrayShape::Image ? 0 : size::kHair);
    } else if (is_blank(state)) {
      canvas_.outline(rect, theme_.half(theme_.faint), size::kHair, size::kHair);
      if (labelled) canvas_.fill(rect.centered(std::min(rect.w / 3, size::kGap), 2), theme_.muted);
    } else {
      canvas_.hatch(rect, theme_.half(theme_.faint));
    }
    const bool readable = labelled && rect.h >= font::kTiny.size && layout_.shape != ArrayShape::Image;
    if (color && readable) cell_label(canvas_, rect, label_of(cell, state), ink);
    if (stage_begin_ && labelled && is_new(past))
      canvas_.fill(Rect{rect}.cut_bottom(std::min(size::kLine, rect.h / 4)), theme_.selection);
    if (std::ranges::binary_search(layout_.requested, cell)) {
      const float side = std::min({size::kRadius, rect.w * (readable ? 0.16F : 0.7F), rect.h * 0.7F});
      canvas_.fill(readable ? Rect{rect.x + side / 3, rect.y + side / 3, side, side} : rect.centered(side, side), ink,
                   side);
    }
  }

  const Frame& frame_;
  const ArrayLayout& layout_;
  ArrayColoring coloring_;
  Canvas& canvas_;
  const Theme& theme_;
  const ArrayHistory& history_;
  /// The ends of the ramp.
  Color highest_;
  Color lowest_;
  /// How many events had begun at the last barrier, if there has been one.
  std::optional<std::size_t> stage_begin_;
  /// The least and greatest value in sight, which the colours run between.
  std::optional<std::pair<double, double>> range_;
};

void paint(const Frame& frame, const BlockMapLayout& layout, const BlockMap& map) {
  Canvas& canvas = frame.canvas;
  const Dim3 grid = frame.launch().begin.grid;
  const auto& traces = frame.launch().traces;
  for (std::uint32_t bin = 0; bin < map.blocks.size(); ++bin) {
    if (map.blocks[bin]) {
      canvas.fill(layout.bin(bin), block_color(frame, *map.blocks[bin]));
    } else {
      canvas.hatch(layout.bin(bin), frame.theme.dim(frame.theme.faint));
    }
  }
  Rect key = layout.key;
  legend(canvas, key, frame.theme.half(frame.theme.faint), "unknown", Swatch::Hatched);
  std::size_t keyed = 0;
  for (const auto& [block, trace] : traces) {
    if (keyed++ < kMaxKeyedBlocks)
      legend(canvas, key, block_color(frame, block), "block " + position_text(grid, block));
  }
  canvas.text(layout.note,
              fmt::format("The whole array, {} to a cell. Only traced blocks are known.",
                          counted(map.cells_per_bin, map.has_components ? "component" : "element")),
              font::kSmall, frame.theme.muted);
}

}  // namespace

bool ArrayPicture::draw(Rect area, bool zoomed, GridShift& shift) const {
  const ScreenMetrics metrics = frame.canvas.metrics();
  const Mouse mouse = frame.canvas.mouse();
  const ArrayMargins margins = ArrayMargins::of(frame.navigator.block()->history(array.index), array, area, metrics);
  shift = margins.scrolled(shift, mouse, ImGui::GetIO().KeyShift);
  const ArrayLayout layout = ArrayLayout::of(frame.navigator, array, margins, zoomed, shift, metrics);
  ArrayPainter(frame, layout, coloring).paint();
  answer(frame, respond(layout, frame.navigator, mouse));
  return layout.is_cropped;
}

void ArrayPicture::draw_small(Rect area) const {
  const ArrayLayout layout = ArrayLayout::small(frame.navigator, array, area, frame.canvas.metrics());
  ArrayPainter(frame, layout, coloring).paint();
}

void draw_block_map(const Frame& frame, const BlockMap& map, Rect area) {
  const BlockMapLayout layout = BlockMapLayout::of(map, area);
  paint(frame, layout, map);
  answer(frame, respond(layout, map, frame.launch().begin.grid, frame.canvas.mouse()));
}

}  // namespace wg::viz
