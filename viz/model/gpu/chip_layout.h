// Where the SMs, their resident blocks and the global arrays go in the picture of the chip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "viz/model/cell_layout.h"
#include "viz/model/gpu/footprint_cells.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

[[nodiscard]] inline bool uses_shared(const LaunchBegin& begin) {
  return begin.static_shared_bytes + begin.dynamic_shared_bytes > 0;
}

/// Where a block's shared memory is shown. Blocks too small to show their own get a common strip, one part each.
enum class SharedMark { None, InEachBlock, CommonStrip };

struct ChipLayout {
  struct Sm {
    std::uint32_t number = 0;
    Rect box;
    Rect label;  ///< Empty where the box is too small to be named.
    Rect floor;  ///< The room for its slots.
    Rect strip;  ///< For SharedMark::CommonStrip.
    Tiling tiling;
    float gap = 0;
    std::uint32_t slots = 1;
    std::span<const Resident> residents;  ///< Valid until the cursor moves.

    [[nodiscard]] Rect slot(std::uint32_t index) const { return tiling.tile(floor, index, gap); }
    /// Null over a free slot, and between slots.
    [[nodiscard]] const Resident* resident_at(Point point) const;
  };

  /// One direction of one array's traffic, and its stripe of the array's bar.
  struct Flow {
    Rect stripe;
    float top = 0;
    bool stores = false;
    FootprintCells cells;
    std::size_t footprint = 0;  ///< In Footprints::arrays.

    [[nodiscard]] std::uint64_t of(Parts parts) const { return stores ? parts.stores : parts.loads; }
    [[nodiscard]] Rect part(int index) const { return stripe.column(index, cells.count()); }
  };

  struct ArrayBar {
    ArrayTraffic traffic;
    Rect bar;
    Rect name;
    Rect note;
    std::vector<Flow> flows;
  };

  Rect title;
  Rect chip;
  Tiling tiling;
  /// In order. Where most of the GPU gets no block, only those that do.
  std::vector<Sm> sms;
  SharedMark shared_mark = SharedMark::None;
  Rect arrays_area;
  std::vector<ArrayBar> arrays;  ///< Those with the most traffic.
  std::size_t arrays_left_out = 0;
  Rect left_out_note;

  [[nodiscard]] static ChipLayout of(const Navigator& navigator, Rect area, const ScreenMetrics& metrics);

  /// Where the curves of a column of SMs end.
  [[nodiscard]] Point port(std::uint32_t column) const {
    return {sms[column].box.center().x, chip.bottom() + size::kHair};
  }
  /// Both give an index of `sms`. The SM must be one that gets a block.
  [[nodiscard]] std::uint32_t place_of(std::uint32_t sm) const;
  [[nodiscard]] std::optional<std::uint32_t> sm_at(Point point) const;
};

/// A click on a resident block selects it.
[[nodiscard]] Response respond(const ChipLayout& layout, const Navigator& navigator, const Mouse& mouse);

}  // namespace wg::viz
