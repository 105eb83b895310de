// One launch of the program's on the CPU. It runs once, in the count, and replays undo it for a while.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cuda_backend/cpu/cpu_replays.h"
#include "cuda_backend/cpu/device_state.h"
#include "cuda_backend/cpu/loaded_module.h"

namespace wg::engine::cpu {

/// Why a launch cannot run.
struct Misfit {
  LaunchResult result;
  std::string text;
};

/// As add_resources(), for the request's kernel with these attributes and this shape.
[[nodiscard]] std::optional<Misfit> fit_launch(LaunchBegin& begin, const DeviceState& state,
                                               const LaunchRequest& request, const KernelAttributes& attributes,
                                               const LaunchShape& shape);

class CpuLaunch final : public LaunchExecutor {
 public:
  /// All the arguments must outlive this.
  CpuLaunch(DeviceState& state, const LaunchRequest& request, LoadedModule& module, const Program& program);

  [[nodiscard]] std::optional<std::string> prepare() override { return std::nullopt; }
  [[nodiscard]] const MemoryMap& memory() const override { return state_.memory.map(); }
  [[nodiscard]] std::optional<std::string> fit(LaunchBegin& begin) override;
  [[nodiscard]] PassExecutor* unstudied_run(LaunchContext& context) override;
  [[nodiscard]] std::optional<std::string> reason_not_to_replay() override { return std::nullopt; }
  [[nodiscard]] ReplayExecutor& open_replays(LaunchContext& context) override;
  [[nodiscard]] std::optional<std::string> fit_trial(LaunchBegin& begin, const LaunchShape& shape) override;
  /// The launch has no other way to run.
  void recover(const std::runtime_error& /*error*/, LaunchContext& /*context*/) override { throw; }
  void close_replays() override { replays_.reset(); }
  /// Notes what the kernel has written. Trials have started from what was written before it.
  [[nodiscard]] std::optional<std::string> go_ahead(const LaunchContext& context) override;

  /// Once the policy is done with it.
  [[nodiscard]] LaunchResult result() const { return misfit_ ? misfit_->result : passes_->result(); }

 private:
  /// Makes all that a run needs, and the passes if the launch is valid.
  PassSetup set_up(LaunchContext& context, bool is_studied);
  /// What to do after each round of a launch that may wait for the program.
  [[nodiscard]] std::function<void(const GridRun&)> wait_check(LaunchContext& context);

  DeviceState& state_;
  const LaunchRequest& request_;
  LoadedModule& module_;
  const Program& program_;
  LaunchBegin fitted_;
  std::optional<Misfit> misfit_;

  LaunchState launch_;
  DeviceHeap heap_before_;
  std::unique_ptr<Exclusive> exclusive_;
  std::optional<LaunchArrays> arrays_;
  std::optional<CpuPasses> passes_;
  std::optional<CpuReplays> replays_;
};

}  // namespace wg::engine::cpu
