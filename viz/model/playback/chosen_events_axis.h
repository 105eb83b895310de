// A block's time for a view that draws only some kinds of event, and so passes over the rest.
#pragma once

#include <optional>

#include "viz/model/block/traced_block.h"
#include "viz/model/playback/time_axis.h"

namespace wg::viz {

class ChosenEventsAxis final : public TimeAxis {
 public:
  /// How much a still picture of an event would say; 0 for one that the view does not draw.
  using Merit = int (*)(const TracedBlock& block, EventId id);

  explicit ChosenEventsAxis(Merit merit) : TimeAxis(Clock::Block), merit_(merit) {}

  /// The warp's last such event that has begun by `clock`, or else its first.
  [[nodiscard]] std::optional<EventId> event_at(const TracedBlock& block, std::uint32_t warp, double clock) const;

  [[nodiscard]] bool unfolds_requests() const override { return true; }
  [[nodiscard]] double duration(const NavigatorParts& parts) const override;
  [[nodiscard]] std::string clock_text(const NavigatorParts& parts) const override;
  void step(NavigatorParts& parts, Stride stride, int direction) const override;
  void advance(NavigatorParts& parts, double seconds) const override;
  [[nodiscard]] bool plays_unasked() const override { return false; }
  void enter(NavigatorParts& parts) const override;
  void pose(NavigatorParts& parts) const override;
  [[nodiscard]] StepControls step_controls(const NavigatorParts& parts) const override;
  [[nodiscard]] FilmPace film_pace(const NavigatorParts& parts, double from, double to) const override;

 private:
  [[nodiscard]] bool is_at_one(const NavigatorParts& parts) const;
  [[nodiscard]] std::optional<double> stop(const NavigatorParts& parts, double clock, int direction) const;

  Merit merit_;
};

}  // namespace wg::viz
