// The probes of the instructions in which the lanes of a warp work on a matrix together.
#pragma once

#include <string>

#include "cuda_backend/instrument/clones/site_probe.h"

namespace wg::instrument {

/// With the instruction, which the whole warp leaves out if it would fault in any lane.
[[nodiscard]] std::string probed_matrix(const ProbedSite& probed);

}  // namespace wg::instrument
