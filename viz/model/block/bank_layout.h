// Where the words of shared memory go in the picture of a request's banks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "viz/model/block/traced_block.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

/// The first wavefront that serves the lane; 0 if none does.
[[nodiscard]] std::size_t wavefront_of(const EventDetail& event, std::uint32_t lane);

struct BankLayout {
  struct Use {
    std::size_t wavefront = 0;  ///< The last that needs it.
    LaneMask lanes = 0;
  };
  /// One word, or all those of a wide access.
  struct Cell {
    Rect rect;
    std::uint64_t word = 0;  ///< The address over 4.
    std::optional<Use> use;
  };

  CellRow banks;  ///< For their numbers.
  Space space = Space::Shared;
  std::uint32_t banks_per_access = 1;
  std::map<std::uint64_t, Use> uses;  ///< By the first word of each access.
  /// All of the array where it fits, else only the rows that the request touches.
  std::vector<Cell> cells;
  bool has_whole_array = false;
  Rect caption;
  Rect wavefronts_label;
  CellRow wavefronts;

  /// The request must have a lane. `array` is the one that it reaches, or null.
  [[nodiscard]] static BankLayout of(const EventDetail& event, const Array* array, Rect area,
                                     const ScreenMetrics& metrics);

  [[nodiscard]] std::optional<std::uint64_t> word_at(Point point) const;
};

[[nodiscard]] Response respond(const BankLayout& layout, const TracedBlock& block, const Mouse& mouse);

}  // namespace wg::viz
