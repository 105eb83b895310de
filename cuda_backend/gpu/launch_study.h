// The passes over one stopped launch, in their order, and the events that come of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>

#include "cuda_backend/gpu/access_guard.h"
#include "cuda_backend/gpu/count_pass.h"

namespace wg::gpu {

/// All that it refers to must outlive the study.
struct StudySetup {
  const Driver* driver = nullptr;
  LaunchFeed* feed = nullptr;
  const Device* device = nullptr;
  const KernelPlan* plan = nullptr;
  const LaunchRequest* request = nullptr;
  /// How often the kernel was launched before.
  std::uint32_t earlier_launches = 0;
  /// Whether a kernel may rightly use memory that the driver knows nothing of.
  bool has_device_heap = false;
  bool reaches_host_memory = false;
};

/// Methods throw EndProgram after a timeout or Cancel. On any other exception the memory may still be changed.
class LaunchStudy {
 public:
  LaunchStudy(const StudySetup& setup, MemoryMap memory);

  void run_passes();
  /// Traces one more block.
  void trace_on_request(std::uint64_t block);
  /// Leaves the program's memory as it was before the first replay.
  void restore_memory() { replayer_.memory().restore_for_program(); }

  [[nodiscard]] bool has_counts() const { return has_counts_; }

 private:
  void send_counts(const CountPass& pass, double elapsed_ms, bool complete);

  /// Returns the blocks that are worth tracing for their barriers.
  std::vector<std::uint64_t> count();
  bool discover_memory(std::span<const SiteFault> faults);
  /// Throws if a fault may be a rightful access to memory that cannot be saved.
  void require_known_memory(std::span<const SiteFault> faults) const;
  /// Only what the kernel reads counts: an output that was never initialised differs from run to run.
  void send_checksum();
  void schedule();
  void trace_chosen_blocks(std::span<const std::uint64_t> unusual);
  void trace(std::span<const std::uint64_t> blocks);
  [[noreturn]] void give_up(const PassTimeout& timeout);

  StudySetup setup_;
  LaunchFeed& feed_;
  MemoryMap memory_;
  Replayer replayer_;
  LaunchArrays arrays_;
  std::optional<AccessGuard> guard_;
  bool has_counts_ = false;
  bool has_faults_ = false;
};

}  // namespace wg::gpu
