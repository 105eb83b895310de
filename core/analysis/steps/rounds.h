// Puts the steps of many threads into one order, as LaunchSteps describes it.
#pragma once

#include <span>
#include <vector>

#include "core/analysis/steps/launch_steps.h"

namespace wg {

/// Sets each step's round, and returns the line of each round.
[[nodiscard]] std::vector<SourceLine> put_in_rounds(std::span<std::vector<LineStep>> threads);

}  // namespace wg
