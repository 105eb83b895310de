// The pictures of arrays whose cells are too small to draw one by one.
#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "viz/views/map/cell_ink.h"

namespace wg::viz {

class CellBitmaps {
 public:
  /// Forgets those that were not used since the last call, and all if the subject is another.
  void begin_frame(const MapNow& now, const Theme& theme);

  /// One slice of a patch at the moment. `slice` counts the patch's own. With an ink that is seen through, low values
  /// are clear.
  [[nodiscard]] std::shared_ptr<const Bitmap> of(const MapNow& now, const CellInk& ink, const Patch& patch,
                                                 std::int64_t slice);

 private:
  struct Entry {
    std::shared_ptr<const Bitmap> at_end;
    /// Made when the launch is first shown under way: each pixel before the launch, and the block that writes it.
    std::vector<Color> before;
    std::vector<std::uint64_t> writers;
    std::shared_ptr<const Bitmap> under_way;
    /// The moment that `under_way` is of.
    std::pair<double, bool> shown{-1, false};
    bool is_used = false;
  };

  [[nodiscard]] Color pixel_of(const CellInk& ink, const CellLook& look, Spot pixel) const;
  void add_start(Entry& entry, const MapNow& now, const CellInk& ink, const Patch& patch, std::int64_t slice) const;

  const Theme* theme_ = nullptr;
  std::tuple<std::uint64_t, MapColoring, bool, bool> made_for_;
  std::uint64_t steps_revision_ = 0;
  /// By the array, the patch's first cell, step, count and states, the slice, and whether it is seen through.
  std::map<std::tuple<std::uint32_t, Spot, Spot, Spot, const void*, std::int64_t, bool>, Entry> entries_;
};

}  // namespace wg::viz
