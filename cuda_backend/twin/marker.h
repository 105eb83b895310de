// Writes one function of a twin: its -G code, with a mark wherever a debugger would show something new.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cuda_backend/debug/debug_info.h"
#include "cuda_backend/twin/sources.h"

namespace wg::twin {

struct MarkedFunction {
  std::string text;
  /// In the order of the text, and without their sites.
  std::vector<Mark> marks;
};

struct UnitToMark {
  const ptx::Module& module;
  const debug::DebugInfo& info;
  UnitSources sources;
  /// Whether the kernel itself was optimised, and so has fused its products.
  bool fuses = true;
};

/// Adds the lines and variables that its marks name to `twin`.
[[nodiscard]] MarkedFunction mark_function(const ptx::Function& function, const UnitToMark& unit, Twin& twin);

}  // namespace wg::twin
