// A kernel's PTX and machine code as text to read, with each line's origin.
#pragma once

#include <span>

#include "cuda_backend/instrument/facts/machine_code.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// A library's kernel can have tens of thousands of lines, and a program hundreds of such kernels.
inline constexpr std::size_t kMaxListingLines = 4000;

/// Sets `kernel.ptx` and `kernel.sass`. `machine` is by unit.
void add_listings(Kernel& kernel, const ptx::KernelCode& code, std::span<const MachineCode> machine);

}  // namespace wg::instrument
