// Finds out what this machine has for building and running programs.
#pragma once

#include "app/session/checkup.h"

namespace wg::app {

/// Runs the compilers and loads the driver.
[[nodiscard]] Checkup examine_machine();

}  // namespace wg::app
