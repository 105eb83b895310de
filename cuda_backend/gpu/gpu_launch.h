// One launch of the program's on the GPU: it is replayed while it is held back, and then made as the program asked.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "cuda_backend/gpu/gpu_replays.h"
#include "cuda_backend/gpu/program_state.h"

namespace wg::engine::gpu {

/// Earlier work has left the context unusable, so there is nothing to learn of the launch.
struct ContextSpoilt : std::exception {};

class GpuLaunch final : public LaunchExecutor {
 public:
  /// All the arguments must outlive this.
  GpuLaunch(ProgramState& state, const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real)
      : state_(state), kernel_(kernel), request_(request), real_(real) {}

  /// Waits for the program's earlier work. Throws ContextSpoilt.
  [[nodiscard]] std::optional<std::string> prepare() override;
  [[nodiscard]] const MemoryMap& memory() const override { return memory_ ? *memory_ : state_.memory; }
  [[nodiscard]] std::optional<std::string> fit(LaunchBegin& begin) override;
  [[nodiscard]] PassExecutor* unstudied_run(LaunchContext& /*context*/) override { return nullptr; }
  [[nodiscard]] std::optional<std::string> reason_not_to_replay() override;
  [[nodiscard]] ReplayExecutor& open_replays(LaunchContext& context) override;
  [[nodiscard]] std::optional<std::string> fit_trial(LaunchBegin& begin, const LaunchShape& shape) override;
  void recover(const std::runtime_error& error, LaunchContext& context) override;
  void close_replays() override;
  [[nodiscard]] std::optional<std::string> go_ahead(const LaunchContext& context) override;

 private:
  [[nodiscard]] std::optional<std::string> reason_not_to_hold();
  void restart_clock();
  /// Makes the program's own launch, and returns what `real_` does.
  [[nodiscard]] std::optional<std::string> queue(std::uint32_t number);

  ProgramState& state_;
  const KnownKernel& kernel_;
  const LaunchRequest& request_;
  const RealLaunch& real_;
  /// Whether the clock of the program's events has been stopped for it.
  bool is_held_ = false;
  /// From prepare() until the replays take it.
  std::optional<MemoryMap> memory_;
  LaunchRequest replayed_;
  std::optional<GpuReplays> replays_;
  bool has_spoilt_context_ = false;
  /// Whether it has been noted what the launch will write.
  bool knows_writes_ = false;
  /// Where it waits.
  std::optional<std::uint32_t> poll_;
};

}  // namespace wg::engine::gpu
