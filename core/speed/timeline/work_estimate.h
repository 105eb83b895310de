// Rough times for a run that has not been measured. docs/reference/timeline.md gives the model.
#pragma once

#include "core/speed/speed_model.h"

namespace wg {

/// How long the host takes to make the call.
[[nodiscard]] double call_ns(const HostCall& call);

class WorkEstimates {
 public:
  explicit WorkEstimates(const Recording& recording)
      : device_(recording.device().value_or(Device{})), hardware_(device_), speeds_(recording) {}

  /// How long a copy, fill or launch takes once it has begun. `launch` may be null. One that was timed has its own
  /// time.
  [[nodiscard]] double ns_of(const HostCall& call, const Launch* launch);

 private:
  Device device_;
  Hardware hardware_;
  SpeedModel speeds_;
  /// By kernel: the latest launch that was estimated, since a simulation repeats it many times.
  std::map<std::uint32_t, std::pair<const Launch*, double>> latest_;
};

}  // namespace wg
