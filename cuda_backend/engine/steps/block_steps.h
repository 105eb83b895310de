// Runs blocks of one launch or trial as its kernel's twin, and sends their Steps.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "cuda_backend/engine/cells/launch_cells.h"
#include "cuda_backend/engine/steps/twins.h"

namespace wg::engine {

/// What a run knows of steps from one launch to the next.
struct RunSteps {
  /// For those that nobody has asked for.
  static constexpr std::uint64_t kBytes = std::uint64_t{96} << 20;

  Twins twins;
  std::uint64_t spent_bytes = 0;
};

/// The most events that are kept of each warp, when so many blocks run as a twin at once.
[[nodiscard]] std::uint32_t step_cap(std::uint64_t blocks, Dim3 block);

/// Methods throw EndProgram and GpuLost. An executor's other errors become remarks.
class BlockSteps {
 public:
  /// Blocks that have a twin to run as, and no Steps yet.
  struct Work {
    const ModulePlan* twin = nullptr;
    std::vector<std::uint64_t> blocks;
    bool is_asked = false;
  };

  /// `run` and `reporter` must outlive this.
  BlockSteps(RunSteps& run, LaunchReporter& reporter, const PassSubject& subject)
      : run_(run), reporter_(reporter), subject_(subject) {}

  /// These two may wait for the twin. They are empty if there is nothing to do.
  [[nodiscard]] std::optional<Work> unasked();
  [[nodiscard]] std::optional<Work> asked(std::span<const std::uint64_t> blocks);

  /// `cells` are those of the same launch or trial.
  void send(PassExecutor& executor, const Work& work, const LaunchCells& cells);

 private:
  [[nodiscard]] std::optional<Work> work_for(std::span<const std::uint64_t> blocks, Patience patience);
  /// In as many events as it takes.
  void send_in_parts(Steps steps, bool is_charged);

  RunSteps& run_;
  LaunchReporter& reporter_;
  PassSubject subject_;
  std::set<std::uint64_t> tried_;
};

}  // namespace wg::engine
