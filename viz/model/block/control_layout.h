// The layouts of the events that reach no banks or sectors: where lanes go together, barriers and shuffles.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "viz/model/block/traced_block.h"
#include "viz/model/geometry.h"
#include "viz/model/response.h"

namespace wg::viz {

/// A box for each address of a constant request, for each way of a branch, or one for any other event.
struct DestinationLayout {
  enum class Role { Constant, Control, Waste, Unused, Fault };
  struct Destination {
    LaneMask lanes = 0;
    std::string title;
    Role role = Role::Control;
    Rect box;

    /// Where the curve of one of its lanes ends.
    [[nodiscard]] Point port(std::uint32_t lane) const;
  };

  std::vector<Destination> destinations;
  Rect caption;

  [[nodiscard]] static DestinationLayout of(const EventDetail& event, const TracedBlock& block, Rect area);
};

[[nodiscard]] Response respond(const DestinationLayout& layout, const Mouse& mouse);

/// The warps queue in the order of their arrival, and the gate opens for all of them at once.
struct BarrierLayout {
  struct Group {
    Rect title;
    CellRow places;  ///< One for each warp of the block.
    std::vector<std::uint32_t> warps;
  };

  std::size_t barrier = 0;  ///< Counted from 0.
  bool is_open = false;
  std::uint32_t exited = 0;
  Group coming;
  Group waiting;
  Rect gate;
  Group through;

  [[nodiscard]] static BarrierLayout of(EventId id, const TracedBlock& block, double clock, Rect area);
};

struct ShuffleLayout {
  CellRow after;
  /// By active lane: the lane whose value it gets.
  std::array<std::uint32_t, kWarpSize> sources{};
  Rect caption;

  [[nodiscard]] static ShuffleLayout of(const EventDetail& event, const CellRow& before, Rect area);
};

}  // namespace wg::viz
