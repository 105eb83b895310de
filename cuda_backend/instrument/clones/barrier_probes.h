// The probes of barriers in memory, of a cluster's barrier, and of groups of unfinished work.
#pragma once

#include <span>
#include <string>

#include "cuda_backend/instrument/clones/site_probe.h"

namespace wg::instrument {

/// The probe alone, for the Arrive, Wait or BarrierUpkeep that the site is.
[[nodiscard]] std::string barrier_probe(const ProbedSite& probed, const ptx::Effect& effect);

/// The instruction, with the probe of a wait after it and any other before.
[[nodiscard]] std::string probed_barrier_use(std::span<const ProbedSite> sites);

}  // namespace wg::instrument
