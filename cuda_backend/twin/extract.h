// Cuts a module of -G PTX down to one kernel, and gives what remains the symbols that the ordinary module has.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/ptx/module.h"

namespace wg::twin {

using Symbols = std::set<std::string_view>;

/// The kernel, and every device function that it or a variable's initialiser can lead to.
[[nodiscard]] Symbols needed_functions(std::span<const ptx::Module> units, const ptx::Function& kernel);

/// The unit's text with only those functions, as `write` gives them. It is no longer code for a debugger.
[[nodiscard]] std::string with_only(const Symbols& needed, std::string_view text, const ptx::Module& unit,
                                    const std::function<std::string(const ptx::Function&)>& write);

/// Gives each of the user's variables its symbol in `ordinary`, and keeps those that the compiler made up apart.
[[nodiscard]] instrument::Renames matched_variables(const ptx::Module& unit, const ptx::Module& ordinary);

}  // namespace wg::twin
