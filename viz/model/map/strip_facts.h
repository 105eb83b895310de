// The rows of a blackboard under the threads' numbers: their index variables, and their guard.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "viz/model/map/map_now.h"

namespace wg::viz {

struct ThreadFact {
  /// "i", or "i < n".
  std::string label;
  bool is_guard = false;
  /// The variable, or Tested::condition.
  std::uint32_t subject = 0;
};

/// Empty without a twin's steps.
[[nodiscard]] std::vector<ThreadFact> thread_facts(const MapNow& now);

/// Empty if the thread has not got that far, or has no steps.
[[nodiscard]] std::string fact_text(const MapNow& now, const ThreadFact& fact, PlacedThread thread);

/// The variable that holds a thread's place along an axis of the array, such as "col". Empty if there is none.
[[nodiscard]] std::string index_variable(const MapNow& now, const MapArray& array, std::size_t axis);

}  // namespace wg::viz
