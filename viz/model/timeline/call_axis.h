// The timeline of the Timeline view: the host's calls, one unit for each.
#pragma once

#include <cstddef>
#include <optional>

#include "core/speed/timeline/run_timeline.h"
#include "viz/model/playback/time_axis.h"

namespace wg::viz {

[[nodiscard]] const TimeAxis& call_axis();

struct CallCursor {
  std::size_t index = 0;
  /// How far it has been played, above 0 and up to 1.
  float phase = 1;
};

/// Empty before the first call.
[[nodiscard]] std::optional<CallCursor> call_at(const RunTimeline& timeline, double time);
/// The time at which that call has just been made.
[[nodiscard]] constexpr double time_after(std::size_t index) { return static_cast<double>(index + 1); }

}  // namespace wg::viz
