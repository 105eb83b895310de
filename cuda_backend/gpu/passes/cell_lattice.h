// A window of cells in the forms that the probes can search quickly.
#pragma once

#include <span>

#include "core/trace/values.h"
#include "cuda_backend/probes/cells.h"

namespace wg::engine::gpu {

[[nodiscard]] probes::CellLattice lattice_of(const CellWindow& window);

/// For the windows of one array, which has less than 2 GiB.
[[nodiscard]] probes::CellSieve sieve_of(std::span<const CellWindow> windows);

}  // namespace wg::engine::gpu
