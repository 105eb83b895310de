// `sweep`, which may try other values of one of the source's constants in place of shapes.
#pragma once

#include <ostream>

#include "app/cli/sweep.h"

namespace wg::app::cli {

/// As run_unattended(), and if the program makes the launch, adds a trial for each shape or value, until a signal
/// cancels it. Where `sweep` yields to a constant, it names that afterwards. Throws std::runtime_error if the source
/// has no constant of the given name.
[[nodiscard]] Recording run_sweep(const SessionOptions& options, std::uint32_t launch, SweepOptions& sweep,
                                  std::ostream& program_out, std::ostream& err);

/// After a sweep of the usual shapes: says how to sweep the constant that sets the block, if one does.
void offer_constant_sweep(const Recording& recording, const Launch& launch, const SweepOptions& sweep,
                          std::ostream& err);

}  // namespace wg::app::cli
