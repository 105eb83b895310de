// One thread's lines and variables as JSON. docs/reference/json.md lists the keys.
#pragma once

#include <string>

#include "core/trace/recording.h"

namespace wg {

struct ThreadVariables {
  std::string json;
  /// The thread went on after the last step.
  bool is_capped = false;
};

/// The launch must have the steps of the thread's block.
[[nodiscard]] ThreadVariables variables_json(const Recording& recording, const Launch& launch, ThreadId thread);

}  // namespace wg
