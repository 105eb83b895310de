// The PTX that lets the clone of a twin, which is in a module of its own, run safely on the program's memory.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// The registers that stack_check() sets to the frames of a function and of all its callers.
inline constexpr std::string_view kStackStart = "%wg_stack";
inline constexpr std::string_view kStackBytes = "%wg_stack_bytes";

/// For the start of a function: it asks where the program has each __device__ variable that it uses. Adds the registers
/// that then stand for those to `renames`.
[[nodiscard]] std::string link_variables(const ptx::Instance& instance, std::span<const ptx::Module> units,
                                         Renames& renames);

/// For the start of the kernel.
[[nodiscard]] std::string stack_top_report();
/// For after each declaration of any function, since ptxas puts the frames of those that cannot recurse above the
/// kernel's own.
[[nodiscard]] std::string stack_top_report(const ptx::Declaration& declaration, bool is_in_kernel);

/// For the start of every other function. A thread whose stack is nearly full leaves there.
[[nodiscard]] std::string stack_check();

}  // namespace wg::instrument
