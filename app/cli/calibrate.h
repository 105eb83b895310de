// The command that measures a GPU's constants, and writes its profile.
#pragma once

#include <ostream>

#include "app/cli/arguments.h"

namespace wg::app::cli {

/// Throws std::runtime_error if there is no GPU, or the measuring fails.
void calibrate(const Arguments& arguments, std::ostream& out, std::ostream& err);

}  // namespace wg::app::cli
