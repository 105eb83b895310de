// The checks of a run's options that every runner makes.
#pragma once

#include "app/session/session.h"

namespace wg::app {

/// Throws std::runtime_error for what can be seen to be wrong without a build.
void check_run_options(const SessionOptions& options);

}  // namespace wg::app
