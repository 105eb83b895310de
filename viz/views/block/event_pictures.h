// The pictures of one traced event, each drawn from a row of lanes down to where the lanes lead.
#pragma once

#include <optional>

#include "viz/views/frame.h"

namespace wg::viz {

/// Up to this many sectors lie on their side, as the bytes do in memory; more stand side by side.
inline constexpr std::size_t kMaxLyingSectors = 8;

/// The selected warp's lanes, and the room below them.
struct EventStage {
  const Frame& frame;
  const EventDetail& event;
  Rect lanes;
  Rect area;  ///< Below the band that the curves cross.

  [[nodiscard]] Rect lane(std::uint32_t index) const { return lanes.column(index, kWarpSize, size::kLine); }
  /// Draws a lane's curve. The selected lane's is white; `active` gives it a pulse that runs the way the data does.
  void link(std::uint32_t index, Point to, Color color, bool active) const;
};

/// Global and local requests: the sectors, with their used and wasted bytes.
void draw_sector_picture(const EventStage& stage);
/// Shared requests: the banks, served wavefront by wavefront.
void draw_bank_picture(const EventStage& stage);
/// Whether the event is an atomic in which lanes name the same address, and are not merged.
[[nodiscard]] bool lanes_take_turns(const EventDetail& event);
/// Global atomics whose lanes collide: a queue for each address.
void draw_atomic_picture(const EventStage& stage);
/// Constant requests, branches, barriers, shuffles and the rest.
void draw_control_picture(const EventStage& stage);

}  // namespace wg::viz
