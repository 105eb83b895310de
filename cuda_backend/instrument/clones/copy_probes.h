// The probes of asynchronous copies. Each function gives the instruction too, which is left out where it would fault.
#pragma once

#include <string>

#include "cuda_backend/instrument/clones/site_probe.h"

namespace wg::instrument {

/// For cp.async.
[[nodiscard]] std::string probed_lane_copy(const ProbedSite& load, const ProbedSite& store);

[[nodiscard]] std::string probed_bulk_copy(const ProbedSite& probed);

}  // namespace wg::instrument
