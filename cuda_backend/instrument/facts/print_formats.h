// Finds the formats of printf in device code that a GPU does not print as the host would.
#pragma once

#include <string_view>
#include <vector>

#include "cuda_backend/instrument/instrument.h"

namespace wg::instrument {

/// Empty if a GPU prints the format rightly.
[[nodiscard]] std::string format_problem(std::string_view format);

/// One warning for each such call that a kernel can reach. Throws as instrument_module() does.
[[nodiscard]] std::vector<Diagnostic> format_warnings(const ModuleInput& input);

}  // namespace wg::instrument
