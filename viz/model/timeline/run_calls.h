// The run's timeline and its arrays, worked out when they are asked for and the recording has changed.
#pragma once

#include <optional>

#include "core/speed/timeline/call_arrays.h"

namespace wg::viz {

class RunCalls {
 public:
  [[nodiscard]] const RunTimeline& timeline(const Recording& recording) const {
    if (std::exchange(revision_, recording.revision()) != recording.revision()) {
      timeline_ = timeline_of(recording);
      arrays_.reset();
    }
    return timeline_;
  }

  [[nodiscard]] const CallArrays& arrays(const Recording& recording) const {
    const RunTimeline& calls = timeline(recording);
    return arrays_ ? *arrays_ : arrays_.emplace(call_arrays_of(calls));
  }

 private:
  mutable std::uint64_t revision_ = 0;
  mutable RunTimeline timeline_;
  mutable std::optional<CallArrays> arrays_;
};

}  // namespace wg::viz
