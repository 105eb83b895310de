// Describes kernels and variables for the plan, in the source's own words.
#pragma once

#include <set>
#include <string>

#include "cuda_backend/instrument/facts/source_names.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// " on lines 4, 9", or nothing. Line 0 is code outside the user's files, and is left out.
[[nodiscard]] std::string on_lines(std::set<std::uint32_t> lines);

/// Everything but the clones, their variables and the kernel's id.
[[nodiscard]] KernelPlan describe_kernel(const ptx::KernelCode& code, const SourceNames& names, bool relocatable);

/// `near` is where the function that uses it is declared.
[[nodiscard]] VariablePlan describe_variable(const ptx::Variable& variable, ptx::SourcePosition near,
                                             const SourceNames& names);

}  // namespace wg::instrument
