// Finds the stores that only pass on what a load fetched, so that a value can be followed back through them.
#pragma once

#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// Fills in each site's `copies` and `copies_from_byte`.
void find_plain_copies(ptx::KernelCode& code);

}  // namespace wg::instrument
