// An optimising compiler turns a * b + c into one instruction, which rounds once. A twin does the same, so that its
// values are the kernel's.
#pragma once

#include "cuda_backend/ptx/module.h"
#include "cuda_backend/twin/edits.h"

namespace wg::twin {

/// Only within one expression, and not where the PTX names a rounding, as it does with -fmad=false.
void fuse_products(const ptx::Function& function, Edits& edits);

}  // namespace wg::twin
