// What the picture of one matrix instruction shows: its tiles, their values, and who holds each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/matrix/shared_tile.h"
#include "core/analysis/matrix/traced_tiles.h"
#include "viz/model/block/traced_block.h"

namespace wg::viz {

struct ShownTile {
  std::string name;
  /// What stands between it and the tile before.
  const char* sign = "";
  TracedTile traced;
  /// The part that is drawn: one matrix of ldmatrix's, or the corner of a tile that is too large.
  TileCell first;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  /// Where a warpgroup's product finds it, if no register holds it.
  std::optional<SharedTile> in_shared;
  /// Of B, whose lines in shared memory are its columns.
  bool is_by_columns = false;
  /// What is added to its rows for their names, since each warp of a warpgroup has its own.
  std::int32_t row_shift = 0;

  [[nodiscard]] bool shows(TileCell cell) const {
    return cell.row - first.row < rows && cell.column - first.column < columns;
  }
  [[nodiscard]] std::optional<double> number(TileCell cell) const;
  /// To about three digits. Empty if the trace does not have it.
  [[nodiscard]] std::string text(TileCell cell) const;
  /// "A[3][5]".
  [[nodiscard]] std::string cell_name(TileCell cell) const;
};

struct MatrixScene {
  std::string headline;
  /// Of a product: A, B and D. None for a form that is not known.
  std::vector<ShownTile> tiles;
  /// C, of a product.
  std::optional<ShownTile> addend;
  /// Whether the lane of each row's number gave that row's address.
  bool is_by_rows = false;
  /// A sentence under the picture, for what is not a product with values.
  std::string remark;

  /// For an event whose site is_matrix_instruction().
  [[nodiscard]] static MatrixScene of(const TracedBlock& block, EventId id);

  /// How a product gets one cell of D.
  [[nodiscard]] std::string working(TileCell cell) const;
};

/// For a ChosenEventsAxis.
[[nodiscard]] int merit_as_matrix(const TracedBlock& block, EventId id);

}  // namespace wg::viz
