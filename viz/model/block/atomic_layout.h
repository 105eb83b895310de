// Where the lanes of an atomic queue for their addresses.
#pragma once

#include <cstdint>
#include <vector>

#include "viz/model/block/traced_block.h"
#include "viz/model/cell_layout.h"
#include "viz/model/response.h"

namespace wg::viz {

struct AtomicLayout {
  struct Queue {
    std::uint64_t address = 0;
    LaneMask lanes = 0;
    Rect waiting;
    Rect target;
  };

  Space space = Space::Global;
  std::vector<Queue> queues;  ///< By address.
  std::uint32_t turns = 0;    ///< The length of the longest.
  Tiling tiling;              ///< Long queues wind into several files where there is room.
  Rect caption;

  /// The request must have a lane.
  [[nodiscard]] static AtomicLayout of(const EventDetail& event, Rect area);

  /// The first turn is next to the target.
  [[nodiscard]] Rect place(const Queue& queue, std::uint32_t turn) const;
};

[[nodiscard]] Response respond(const AtomicLayout& layout, const TracedBlock& block, const Mouse& mouse);

}  // namespace wg::viz
