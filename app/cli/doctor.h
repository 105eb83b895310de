// The doctor command: what this machine has, and how to get what it lacks.
#pragma once

#include <ostream>

#include "app/cli/commands.h"
#include "app/session/session.h"

namespace wg::app::cli {

/// Fine if programs can be built and run here, or on the options' remote machine if they have one; else Failed. A
/// missing GPU or display is no failure.
[[nodiscard]] ExitStatus run_doctor(const SessionOptions& options, std::ostream& out);

}  // namespace wg::app::cli
