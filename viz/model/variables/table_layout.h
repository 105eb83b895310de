// Where the columns of the Table picture go.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/model/sizes.h"
#include "viz/model/variables/variable_table.h"

namespace wg::viz {

struct TableLayout {
  /// A stretch across, which any row can be cut to.
  struct Band {
    float x = 0;
    float width = 0;

    [[nodiscard]] Rect in(Rect row) const { return {x, row.y, width, row.h}; }
  };
  struct Column {
    VariableTable::Subject subject;
    /// In at most two rows.
    std::vector<std::string> title;
    Band band;
  };

  Font font;
  Font title_font;
  float row_height = 0;
  Rect head;
  Rect body;
  Band block;
  Band thread;
  /// As many as fit, from `first_column` on.
  std::vector<Column> columns;
  std::size_t first_column = 0;
  Band state;

  struct Request {
    Dim3 grid;
    Dim3 block;
    std::size_t first_column = 0;
    /// A column that must be among them, which goes before `first_column`.
    std::optional<std::size_t> needed_column;
  };

  /// In the largest font at which everything fits.
  [[nodiscard]] static TableLayout of(const VariableTable& table, const Request& request, Rect area,
                                      const ScreenMetrics& metrics);
};

}  // namespace wg::viz
