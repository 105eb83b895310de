// The kernels and variables that a program registers as it starts, by the host addresses that stand for them.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cuda_backend/cpu/runtime/kernel_facts.h"

namespace wg::engine::cpu {

/// nvcc reaches a __managed__ variable through a pointer, which the runtime sets.
struct ManagedVariable {
  void** pointer = nullptr;
  std::string symbol;
};

struct RegisteredModule {
  /// Null for code that Warpglass did not compile.
  const ModulePlan* plan = nullptr;
  std::vector<ManagedVariable> managed;
  /// Read when a kernel is first used.
  std::map<std::string, KernelFacts> facts;
};

struct RegisteredVariable {
  const RegisteredModule* module = nullptr;
  std::string symbol;
};

struct RegisteredKernel {
  RegisteredModule* module = nullptr;
  std::string symbol;

  /// Set when it is first used.
  const KernelPlan* plan = nullptr;
  const KernelFacts* facts = nullptr;
  int max_threads = 0;
  int max_dynamic_shared_bytes = 0;

  int carveout_percent = cudaSharedmemCarveoutDefault;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  /// The shape that its code or the program requires. Zero for none.
  Dim3 cluster;
  bool allows_large_clusters = false;
  int cluster_policy = cudaClusterSchedulingPolicyDefault;
};

/// Nothing is ever removed, so references stay valid.
struct Registry {
  std::deque<RegisteredModule> modules;
  std::map<const void*, RegisteredKernel> kernels;
  std::map<const void*, RegisteredVariable> variables;
  /// The driver's functions that the program has looked up, and the engine lacks.
  std::set<std::string> lacking_functions;
};

}  // namespace wg::engine::cpu
