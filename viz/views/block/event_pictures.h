// The pictures of one traced event, each drawn from a row of lanes down to where the lanes lead.
#pragma once

#include "viz/model/block/lane_rows.h"
#include "viz/views/frame.h"

namespace wg::viz {

/// The selected warp's lanes, and the room below them.
struct EventStage {
  const Frame& frame;
  const EventDetail& event;
  CellRow lanes;
  Rect area;  ///< Below the band that the curves cross.

  /// Draws a lane's curve. The selected lane's is white; `active` gives it a pulse that runs the way the data does.
  void link(std::uint32_t index, Point to, Color color, bool active) const;
  /// How many of a shared request's are complete at the cursor.
  [[nodiscard]] std::size_t wavefronts_served() const;
};

/// One for each EventPicture.
void draw_sector_picture(const EventStage& stage);
void draw_bank_picture(const EventStage& stage);
void draw_phase_picture(const EventStage& stage);
void draw_atomic_picture(const EventStage& stage);
void draw_box_picture(const EventStage& stage);
void draw_barrier_picture(const EventStage& stage);
void draw_shuffle_picture(const EventStage& stage);
void draw_destination_picture(const EventStage& stage);

}  // namespace wg::viz
