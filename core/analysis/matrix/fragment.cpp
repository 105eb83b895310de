#include "core/analysis/matrix/fragment.h"

namespace wg {
namespace {

void add_cells(TileCell& sum, std::span<const TileCell> bits, std::uint32_t number) {
  for (std::size_t bit = 0; bit < bits.size(); ++bit) {
    if ((number >> bit & 1U) == 0) continue;
    sum.row += bits[bit].row;
    sum.column += bits[bit].column;
  }
}

/// Each bit stands for one bit of the row or of the column, or for none.
std::uint32_t number_for_cell(std::span<const TileCell> bits, TileCell cell) {
  std::uint32_t number = 0;
  for (std::size_t bit = 0; bit < bits.size(); ++bit) {
    if (((bits[bit].row & cell.row) | (bits[bit].column & cell.column)) != 0) number |= 1U << bit;
  }
  return number;
}

}  // namespace

TileCell Fragment::cell_of(Holder holder) const {
  TileCell cell;
  add_cells(cell, lane_bits, holder.lane);
  add_cells(cell, slot_bits, holder.reg * parts() + holder.part);
  return cell;
}

Holder Fragment::holder_of(TileCell cell) const {
  const std::uint32_t slot = number_for_cell(slot_bits, cell);
  return {number_for_cell(lane_bits, cell), slot / parts(), slot % parts()};
}

}  // namespace wg
