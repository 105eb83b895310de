// Where the sectors of a global or local request go, and the bytes within them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "viz/model/block/traced_block.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct SectorLayout {
  struct Box {
    Rect rect;
    std::string name;  ///< Of its first element. Empty in local memory.
    Rect label;        ///< Empty where the name has no room.
  };

  std::vector<Box> boxes;  ///< One for each of the event's sectors.
  bool is_lying = false;
  bool has_skips = false;
  std::uint32_t cell_bytes = 1;  ///< What one lane has of a sector.
  float cell_gap = 0;
  Rect caption;

  /// The event must have a sector.
  [[nodiscard]] static SectorLayout of(const EventDetail& event, const TracedBlock& block, Rect area,
                                       const ScreenMetrics& metrics);

  /// The part of a sector's box that holds one of its bytes.
  [[nodiscard]] Rect cell(std::size_t sector, std::uint32_t byte) const;
};

[[nodiscard]] Response respond(const SectorLayout& layout, const Mouse& mouse);

}  // namespace wg::viz
