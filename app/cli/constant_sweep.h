// `sweep --constant`: a launch with other values of one of the source's constants.
#pragma once

#include <ostream>

#include "app/cli/sweep.h"

namespace wg::app::cli {

/// As run_unattended(), and if the program makes the launch, adds a trial for each value, until a signal cancels it.
/// Throws std::runtime_error if the source has no such constant.
[[nodiscard]] Recording run_constant_sweep(const SessionOptions& options, std::uint32_t launch,
                                           const SweepOptions& sweep, std::ostream& program_out, std::ostream& err);

}  // namespace wg::app::cli
