// The modules of the twins that have been run in the program's context.
#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/gpu/driver/driver.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine::gpu {

class TwinModule {
 public:
  /// Throws DriverError. The arguments must outlive this.
  TwinModule(const Driver& driver, const ModulePlan& plan);

  /// Its probed clone.
  [[nodiscard]] CUfunction function() const { return function_; }
  /// Its own __device__ variables.
  [[nodiscard]] const std::vector<Allocation>& variables() const { return variables_; }

  /// The context has taken the module with it, or soon will.
  void abandon() { std::ignore = module_.release(); }

 private:
  std::unique_ptr<CUmod_st, decltype(Driver::module_unload)> module_;
  CUfunction function_ = nullptr;
  std::vector<Allocation> variables_;
};

class TwinModules {
 public:
  explicit TwinModules(const Driver& driver) : driver_(&driver) {}

  /// Loads it at its first use. One whose variables would take much of the program's room is kept only by the caller.
  [[nodiscard]] std::shared_ptr<const TwinModule> load(const ModulePlan& plan);
  /// Call this when the context changes or is about to be destroyed.
  void forget();

 private:
  const Driver* driver_;
  std::map<const ModulePlan*, std::shared_ptr<TwinModule>> kept_;
};

}  // namespace wg::engine::gpu
