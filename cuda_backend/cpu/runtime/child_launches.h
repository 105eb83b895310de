// Does what kernels have asked the runtime for.
#pragma once

#include <map>

#include "cuda_backend/cpu/engine.h"
#include "cuda_backend/cpu/runtime/work.h"

namespace wg::engine::cpu {

class ChildLaunches {
 public:
  /// Both must outlive this.
  ChildLaunches(Runtime& runtime, Engine& engine) : runtime_(runtime), engine_(engine) {}

  /// Null for a module whose kernels never call the runtime.
  [[nodiscard]] const DeviceRuntime* device_runtime_for(const RegisteredKernel& kernel);

  /// Runs the work that the launch just ended has asked for, and all that that asks for. Each piece is over, with all
  /// its own, before the next begins. Returns the fault that has ended it, if any.
  [[nodiscard]] cudaError_t run_after(const LaunchRequest& parent);

 private:
  struct Family {
    DeviceRuntime device;
    /// By their addresses in kernels.
    std::map<std::uint64_t, const RegisteredKernel*> kernels;
  };

  [[nodiscard]] LaunchRequest request_for(const Family& family, const ChildWork& work) const;
  [[nodiscard]] cudaError_t launch(const Family& family, ChildWork& work, const CallOrigin& origin,
                                   std::string_view parent);
  [[nodiscard]] cudaError_t move_bytes(const ChildWork& work, const CallOrigin& origin);

  Runtime& runtime_;
  Engine& engine_;
  std::map<const ModulePlan*, Family> families_;
  std::uint64_t buffers_base_ = 0;
  const Array buffers_name_{.name = "launch arguments"};
};

}  // namespace wg::engine::cpu
