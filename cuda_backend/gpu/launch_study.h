// The passes over one stopped launch, in their order, and the events that come of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>

#include "cuda_backend/gpu/access_guard.h"
#include "cuda_backend/gpu/count_pass.h"

namespace wg::gpu {

/// How much more than totals a run may keep, so that thousands of launches fit in a viewer's memory.
class DetailBudget {
 public:
  static constexpr std::uint64_t kBytes = std::uint64_t{256} << 20;

  [[nodiscard]] bool has_room() const { return spent_bytes_ < kBytes; }
  void spend(std::uint64_t bytes) { spent_bytes_ += bytes; }

 private:
  std::uint64_t spent_bytes_ = 0;
};

/// All that it refers to must outlive the study.
struct StudySetup {
  const Driver* driver = nullptr;
  Viewer* viewer = nullptr;
  const Configure* settings = nullptr;
  const Device* device = nullptr;
  const KernelPlan* plan = nullptr;
  const LaunchRequest* request = nullptr;
  DetailBudget* budget = nullptr;
  std::uint32_t launch = 0;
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
  template <class Body>
  void send(Body body);
  void notice(NoticeKind kind, std::string text);
  void announce(const char* activity, float fraction = -1);
  void send_arrays();
  void send_counts(const CountPass& pass, double elapsed_ms, bool complete);

  /// Returns the blocks that are worth tracing for their barriers.
  std::vector<std::uint64_t> count();
  bool discover_memory(std::span<const SiteFault> faults);
  /// Throws if a fault may be a rightful access to memory that cannot be saved.
  void require_known_memory(std::span<const SiteFault> faults) const;
  void schedule();
  void trace_chosen_blocks(std::span<const std::uint64_t> unusual);
  void trace(std::span<const std::uint64_t> blocks);
  [[noreturn]] void give_up(const PassTimeout& timeout);

  StudySetup setup_;
  MemoryMap memory_;
  Replayer replayer_;
  LaunchArrays arrays_;
  std::optional<AccessGuard> guard_;
  std::size_t arrays_sent_ = 0;
  bool has_counts_ = false;
  bool has_faults_ = false;
  bool has_capped_trace_ = false;
};

}  // namespace wg::gpu
