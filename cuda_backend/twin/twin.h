// A kernel's twin: the same source as compiled with -G, with marks that tell its lines and variables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/instrument/instrument.h"

namespace wg::twin {

/// A module whose one kernel is the twin, under the symbol of the kernel.
struct TwinCode {
  /// By unit.
  std::vector<std::string> ptx;
  /// Without its sites, which are those of that module's plan.
  Twin twin;
};

/// `input` is the kernel's own module, with its debug information. Throws std::runtime_error with a clause that says
/// why there can be no twin.
[[nodiscard]] TwinCode write_twin(const instrument::ModuleInput& input, std::string_view kernel);

/// Completes the plan of that module.
void add_twin(ModulePlan& plan, Twin twin);

}  // namespace wg::twin
