// The commands that write what a kernel computes: `variables` and `array`.
#pragma once

#include <ostream>

#include "app/cli/arguments.h"
#include "core/trace/recording.h"

namespace wg::app::cli {

/// Both run the program or read the recording, write their JSON, and return the run. They throw std::runtime_error if
/// it lacks what was asked for.
[[nodiscard]] Recording write_variables(const Arguments& arguments, std::ostream& out, std::ostream& err);
[[nodiscard]] Recording write_array(const Arguments& arguments, std::ostream& out, std::ostream& err);

}  // namespace wg::app::cli
