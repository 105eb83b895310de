// The passes over one launch or trial, in their order, and the events that come of them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/engine/host/host_watch.h"
#include "cuda_backend/engine/launch/executor.h"

namespace wg::engine {

/// All that it refers to must outlive the passes.
struct PassSubject {
  const KernelPlan* plan = nullptr;
  void* const* arguments = nullptr;
  LaunchShape shape;
  /// How many launches of the kernel have been studied.
  std::uint32_t earlier_launches = 0;
  const HostWatch* host = nullptr;
  /// The passes over the program's own launch fill it in.
  LaunchUse* use = nullptr;
  /// For a trial: the hazards of the program's own launch.
  std::span<const Finding> own_hazards;
};

/// Lists what the kernel carves from its shared arrays, and names what it has reached through pointers in memory.
void complete_arrays(LaunchArrays& arrays, const LaunchShape& shape, PassExecutor& executor);

/// The methods that run passes throw EndProgram, for a trial TrialTimeout, and the executor's other errors.
class PassSequence {
 public:
  /// `executor` and `reporter` must outlive this.
  PassSequence(PassExecutor& executor, LaunchReporter& reporter, const PassSubject& subject)
      : executor_(executor), reporter_(reporter), subject_(subject) {}

  /// If the count shows nothing wrong, `on_output` is called while memory holds what it wrote.
  void run(const std::function<void()>& on_output = {});
  /// In place of run(), for a launch that is not studied: it is only told what goes wrong.
  void run_unstudied();

  /// Traces one more block, if it is in the grid.
  void trace_on_request(std::uint64_t block);
  /// As PassExecutor::loose_ends(). If that is not known of a launch with no fault, this checks it once more.
  [[nodiscard]] std::optional<std::size_t> find_loose_ends();

  [[nodiscard]] bool has_counts() const { return has_counts_; }
  /// Those that have been sent.
  [[nodiscard]] std::span<const Finding> hazards() const { return hazards_; }
  /// Of a trial: as objection_to().
  [[nodiscard]] std::optional<std::string> objection() const;

 private:
  void guarded(const std::function<void()>& passes);

  void send_inputs();
  [[nodiscard]] CountResult count();
  /// Adds the blocks that its findings name to `faulty`.
  void check(const CountResult& counted, std::vector<std::uint64_t>& faulty);
  void note_use(const CountResult& counted);
  void check_order(std::span<const std::uint64_t> unusual);
  void measure();
  void trace(std::span<const std::uint64_t> faulty, std::span<const std::uint64_t> unusual);

  /// Where the faults and the hazards so far can be seen.
  [[nodiscard]] std::vector<std::uint64_t> faulty_blocks(std::span<const SiteFault> faults) const;
  void send_errors(const CountResult& counted);
  void send_faults(std::span<const SiteFault> faults);
  void send_hazards();
  void send_coverage();

  PassExecutor& executor_;
  LaunchReporter& reporter_;
  PassSubject subject_;
  std::vector<Finding> hazards_;
  bool has_counts_ = false;
  /// Whether the count ran to its end without a fault.
  bool is_clean_ = false;
  bool has_sought_loose_ends_ = false;
};

}  // namespace wg::engine
