// What a driver would read from a kernel's machine code, and the plan does not have.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cuda_backend/plan/plan.h"

namespace wg::engine::cpu {

struct ParameterPlace {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

struct KernelFacts {
  /// The most threads that __launch_bounds__ allows; 0 without one.
  std::uint64_t bound_threads = 0;
  /// The same for the blocks of a cluster.
  std::uint32_t bound_cluster_blocks = 0;
  /// Whether it has __cluster_dims__, and the sizes there; zero if there are none.
  bool needs_cluster = false;
  Dim3 cluster;
  /// These two are of the whole module.
  std::uint64_t constant_bytes = 0;
  bool module_calls_runtime = false;
  std::vector<ParameterPlace> parameters;
};

/// By symbol.
[[nodiscard]] std::map<std::string, KernelFacts> read_kernel_facts(const ModulePlan& module);

}  // namespace wg::engine::cpu
