// Finds the labels that a function's jumps lead to. Inline PTX may use one name in many pairs of braces.
#pragma once

#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

/// Fills in each instruction's index, and the targets of each Jump. The body's braces must match.
void resolve_labels(Function& function);

}  // namespace wg::ptx
