// Reads the DWARF that `nvcc -G -ptx` leaves in PTX.
#pragma once

#include <string_view>

#include "cuda_backend/debug/debug_info.h"

namespace wg::debug {

/// Throws std::runtime_error, whose message is a clause, if the PTX has none or it cannot be read.
[[nodiscard]] DebugInfo read_debug_info(std::string_view ptx);

}  // namespace wg::debug
