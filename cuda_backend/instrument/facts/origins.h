// Finds the array that each access's address is worked out from, so that an overrun into a neighbour is caught.
#pragma once

#include <span>

#include "cuda_backend/instrument/facts/source_names.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// Fills in the plan's `origins` and `local_arrays`, given its `parameters`. A pointer is followed through the
/// arithmetic of one function, not through memory or calls.
void find_origins(KernelPlan& plan, const ptx::KernelCode& code, std::span<const ptx::Module> units,
                  const SourceNames& names);

}  // namespace wg::instrument
