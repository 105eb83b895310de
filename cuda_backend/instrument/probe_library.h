// The probes, as PTX to append to a unit.
#pragma once

#include <string>

namespace wg::instrument {

/// Each unit gets private copies of the functions. The first also defines what the host looks up by name.
[[nodiscard]] std::string probe_library(bool is_first_unit);

}  // namespace wg::instrument
