// Gives a plan the names, types and shapes that a unit's debug information has, in place of what its source text
// suggests.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cuda_backend/debug/debug_info.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/module.h"

namespace wg::instrument {

/// Those outside local memory. `info` may be null.
void name_variables(std::span<VariablePlan> variables, const debug::DebugInfo* info);

/// All leave as it is what the debug information does not have.
class DebugNames {
 public:
  /// `info` may be null. It describes `debug_ptx`, and must outlive this.
  DebugNames(const debug::DebugInfo* info, std::string_view debug_ptx);
  DebugNames(const DebugNames&) = delete;
  DebugNames& operator=(const DebugNames&) = delete;

  void name_parameters(KernelPlan& plan) const;
  /// For a plan that has its variables and local arrays. Also lists its pointers, carved arrays and indices.
  void name_memory(KernelPlan& plan) const;

 private:
  const debug::DebugInfo* info_;
  /// `module_` points into it.
  std::string code_;
  std::optional<ptx::Module> module_;
};

}  // namespace wg::instrument
