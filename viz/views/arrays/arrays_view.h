// The Arrays view: one array large, the others small, with their values at the cursor.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "viz/views/arrays/array_picture.h"

namespace wg::viz {

class ArraysView {
 public:
  /// The block must have a trace.
  void draw(const Frame& frame, Rect area);
  /// The row length that the array is shown with; 0 for a vector.
  [[nodiscard]] std::int64_t matrix_width(const Frame& frame, std::size_t array);

  /// What the user has set. The block must have a trace.
  [[nodiscard]] ArraysLook look(const Navigator& navigator) const;
  /// The block must touch the arrays that it names.
  void set_look(const Navigator& navigator, const ArraysLook& look);

 private:
  /// How one array is shown.
  struct Setting {
    ArrayShape shape = ArrayShape::Vector;
    std::int64_t width = 1;  ///< In cells, as a matrix or image.
    /// The width is that of the array's own shape.
    bool is_own = false;
    std::optional<ArrayGrid> grid;
    std::optional<BlockMap> map;
  };

  /// Whether the map of blocks takes the place of the array's cells when it is large.
  [[nodiscard]] bool shows_map(const Array& array) const {
    return coloring_ == ArrayColoring::Block && array.space == Space::Global;
  }
  [[nodiscard]] static Setting usual_setting(const Navigator& navigator, std::size_t array);
  void follow_selection(const Navigator& navigator);
  Setting& setting_of(const Navigator& navigator, std::size_t array);
  [[nodiscard]] ArrayPicture picture_of(const Frame& frame, std::size_t array);
  void draw_title(const Frame& frame, Rect row);
  void draw_controls(const Frame& frame, Rect& area);
  void draw_others(const Frame& frame, Rect area);

  /// The launch, block and number of traces that the grids and maps are for.
  std::tuple<std::uint32_t, std::uint64_t, std::size_t> shown_;
  /// Those that the settings are for.
  std::vector<Array> arrays_;
  std::map<std::size_t, Setting> settings_;
  std::optional<std::size_t> large_;
  std::optional<Element> followed_;
  ArrayColoring coloring_ = ArrayColoring::Value;
  bool zoomed_ = false;
  bool is_cropped_ = false;
  GridShift shift_;
  /// The array, thread and element that shift_ was made for.
  std::tuple<std::size_t, std::uint32_t, std::optional<Element>> shifted_;
};

}  // namespace wg::viz
