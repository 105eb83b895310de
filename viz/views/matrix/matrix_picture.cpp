#include "viz/views/matrix/matrix_picture.h"

#include <fmt/format.h>

#include "viz/model/matrix/matrix_layout.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

class MatrixPainter {
 public:
  MatrixPainter(const Frame& frame, const MatrixScene& scene, const MatrixLayout& layout, MatrixFocus focus)
      : frame_(frame), canvas_(frame.canvas), theme_(frame.theme), scene_(scene), layout_(layout), focus_(focus) {}

  void paint() const {
    paint_lanes();
    for (std::size_t index = 0; index < layout_.tiles.size(); ++index) {
      paint_title(index);
      paint_cells(index);
      for (const MatrixLayout::Register& reg : layout_.tiles[index].registers) paint_register(index, reg);
    }
    if (Rect title = layout_.registers_title; !title.empty()) heading(canvas_, title, registers_name(), labels_note());
    const bool works_out = scene_.addend && scene_.tiles[2].number({});
    if (works_out) paint_factors();
    if (focus_.spot) selection_ring(canvas_, layout_.cell(scene_, *focus_.spot), theme_.selection);
    fitted_text(canvas_, layout_.remark, works_out ? scene_.working(worked_cell()) : scene_.remark, font::kTitle,
                works_out ? theme_.working : theme_.muted, Align::Center);
  }

 private:
  [[nodiscard]] std::string registers_name() const { return fmt::format("Lane {}'s registers", focus_.lane); }

  [[nodiscard]] const char* labels_note() const {
    if (layout_.labels == MatrixLayout::Labels::Lanes) return "a number in a tile is the lane that holds that cell";
    return "each has the colour of its cells; point at any";
  }

  void paint_lanes() const {
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      const bool is_lit = lane == focus_.lane;
      canvas_.fill(layout_.lanes.cell(lane), is_lit ? theme_.selection : theme_.raised, size::kCellRadius);
      cell_label(canvas_, layout_.lanes.cell(lane), std::to_string(lane), is_lit ? theme_.on_color : theme_.text);
    }
    selection_ring(canvas_, layout_.lanes.cell(frame_.selection().lane), theme_.selection);
  }

  void paint_title(std::size_t index) const {
    const ShownTile& shown = scene_.tiles[index];
    const MatrixLayout::Tile& tile = layout_.tiles[index];
    const Fragment& fragment = shown.traced.fragment;
    canvas_.text(tile.sign, shown.sign, font::kLarge, theme_.text, Align::Center);
    const std::uint32_t rows = scene_.is_by_rows ? shown.rows : fragment.rows;
    const bool is_whole = rows == shown.rows && fragment.columns == shown.columns;
    const std::string size = fmt::format("{}{} × {}", is_whole ? "" : "part of ", rows, fragment.columns);
    Rect title = tile.title;
    title.cut_left(canvas_.text(title, shown.name, font::kTitle, shown.in_shared ? theme_.shared : theme_.text) +
                   size::kGap);
    const std::string typed = fmt::format("{}, {}", size, name_of(fragment.type));
    for (const std::string& note : {typed + (shown.in_shared ? ", shared" : ""), typed, size}) {
      if (canvas_.text_width(note, font::kSmall) > title.w) continue;
      canvas_.text(title, note, font::kSmall, theme_.muted);
      break;
    }
    for (std::uint32_t row = 0; scene_.is_by_rows && row < shown.rows; ++row) {
      const std::uint32_t lane = shown.first.row + row;
      cell_label(canvas_, tile.row_names.row(row, shown.rows), std::to_string(lane),
                 lane == focus_.lane ? theme_.selection : theme_.accent);
    }
  }

  void paint_cells(std::size_t index) const {
    const ShownTile& shown = scene_.tiles[index];
    for (std::uint32_t row = shown.first.row; row < shown.first.row + shown.rows; ++row) {
      for (std::uint32_t column = 0; column < shown.columns; ++column) {
        const Rect cell = layout_.cell(scene_, {index, {row, column}});
        if (shown.in_shared) {
          canvas_.fill(cell.inset(size::kHair / 2), theme_.dim(theme_.shared), size::kHair);
          continue;
        }
        const Holder holder = shown.traced.fragment.holder_of({row, column});
        const bool is_lit = holder.lane == focus_.lane;
        // Neighbouring lanes' cells differ in shade, like the squares of a chessboard.
        const Color shade = (holder.lane ^ holder.lane / 4) % 2 == 0 ? theme_.raised : theme_.panel;
        const Color color = is_lit ? theme_.owner(holder.reg) : shade;
        canvas_.fill(cell.inset(size::kHair / 2), color, size::kHair);
        if (layout_.labels == MatrixLayout::Labels::None) continue;
        canvas_.text(
            cell,
            layout_.labels == MatrixLayout::Labels::Values ? shown.text({row, column}) : std::to_string(holder.lane),
            layout_.font, is_lit ? theme_.ink_on(color) : theme_.muted, Align::Center);
      }
    }
  }

  void paint_register(std::size_t index, const MatrixLayout::Register& reg) const {
    const ShownTile& shown = scene_.tiles[index];
    const Fragment& fragment = shown.traced.fragment;
    const Color color = theme_.owner(reg.number);
    canvas_.text(reg.name, fmt::format("r{}", reg.number), font::kSmall, theme_.muted);
    for (std::uint32_t part = 0; part < reg.parts.count; ++part) {
      const TileCell cell = fragment.cell_of({focus_.lane, reg.number, part});
      const Rect box = reg.parts.cell(part);
      canvas_.fill(box, color, size::kCellRadius);
      const bool has_value = shown.number(cell) && reg.parts.count == fragment.parts();
      cell_label(canvas_, box,
                 has_value ? shown.text(cell) : fmt::format("[{}][{}]", cell.row + shown.row_shift, cell.column),
                 theme_.ink_on(color));
      if (focus_.spot == MatrixLayout::Spot{index, cell}) selection_ring(canvas_, box, theme_.selection);
    }
  }

  /// The cell of D under the mouse, or else the lane's first.
  [[nodiscard]] TileCell worked_cell() const {
    if (focus_.spot && focus_.spot->tile == 2) return focus_.spot->cell;
    return scene_.tiles[2].traced.fragment.cell_of({focus_.lane, 0, 0});
  }

  void paint_factors() const {
    const TileCell cell = worked_cell();
    for (const Rect around :
         {layout_.tiles[0].grid.row(cell.row, scene_.tiles[0].rows),
          layout_.tiles[1].grid.column(cell.column, scene_.tiles[1].columns), layout_.cell(scene_, {2, cell})}) {
      canvas_.outline(around.inset(-size::kHair), theme_.working, size::kCellRadius, size::kLine);
    }
  }

  const Frame& frame_;
  Canvas& canvas_;
  const Theme& theme_;
  const MatrixScene& scene_;
  const MatrixLayout& layout_;
  MatrixFocus focus_;
};

}  // namespace

void draw_matrix_picture(const Frame& frame, const MatrixScene& scene, Rect area) {
  const MatrixLayout layout = MatrixLayout::of(scene, area, frame.canvas.metrics());
  const Selection& selection = frame.selection();
  const Mouse mouse = frame.canvas.mouse();
  MatrixPainter(frame, scene, layout, focus_of(layout, scene, selection.lane, mouse)).paint();
  answer(frame, respond(layout, scene, *frame.navigator.block(), selection.warp, selection.lane, mouse));
}

}  // namespace wg::viz
