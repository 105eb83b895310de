// Measures a run's calls on a GPU, by running the program again with no replays.
#pragma once

#include <span>

#include "app/session/session.h"
#include "core/trace/recording.h"

namespace wg::app {

/// That run changes no file.
[[nodiscard]] SessionOptions options_for_times(SessionOptions options);

/// What is kept of the calls of a run.
struct CallsOfRun {
  std::vector<HostCall> calls;
  std::vector<CallTime> times;

  CallsOfRun() = default;
  explicit CallsOfRun(const Recording& recording);
  /// Ignores the other events.
  void note(const Event& event);
};

/// The second run's times, for the calls of the first. Throws std::runtime_error, with sentences, if that run has not
/// done the same work.
[[nodiscard]] CallTimes carry_times(const CallsOfRun& first, const CallsOfRun& second, const RunEnd& second_end);

}  // namespace wg::app
