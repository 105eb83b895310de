// Tells a launch that waits for the host or another kernel from one whose threads only wait for each other.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// A replay would wait for something that can happen only once the program goes on.
struct KernelWaits : std::runtime_error {
  explicit KernelWaits(std::uint32_t site)
      : std::runtime_error("it waits for the host or another kernel"), poll(site) {}

  std::uint32_t poll;
};

/// A launch that was seen to wait, and that the program has moved past.
struct WaitingLaunch {
  std::uint32_t launch = 0;
  const Kernel* kernel = nullptr;
  std::uint32_t poll = 0;
};

/// The start of a notice about such a launch, with no full stop.
[[nodiscard]] std::string wait_text(const Kernel& kernel, std::uint32_t poll);

/// Follows one run of a launch by its counts. It waits if for a while it does nothing but go round its polling loops.
class WaitDetector {
 public:
  /// `plan` must outlive this.
  WaitDetector(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory, double timeout_seconds);

  [[nodiscard]] bool can_wait() const { return !loops_.empty(); }
  /// Whether it has a loop that looks made for waiting, whoever that is for.
  [[nodiscard]] bool is_made_to_wait() const;
  /// A poll of memory that the host can write and the kernel does not, so that no run is needed to tell.
  [[nodiscard]] std::optional<std::uint32_t> poll_of_host() const { return poll_of_host_; }

  /// `counts` are the totals after `ms` of the run. Returns whether it has been found to wait.
  bool observe(const Counts& counts, double ms);
  /// The site at which it has.
  [[nodiscard]] std::optional<std::uint32_t> poll() const { return poll_; }
  /// Whether it has been observed, and may very soon be found to wait.
  [[nodiscard]] bool is_undecided() const { return is_undecided_; }

 private:
  struct Loop {
    const WaitPlan* plan = nullptr;
    bool has_own_writer = false;
    /// How long the kernel may make no progress while it polls here.
    double patience_ms = 0;
    /// By site: whether running it is progress.
    std::vector<bool> is_progress;
    /// The requests at those sites, and at the polls, when the former last changed.
    std::uint64_t progress = 0;
    std::uint64_t polls = 0;
    double progress_ms = 0;
  };

  [[nodiscard]] static bool waits_in(Loop& loop, const Counts& counts, double ms);

  std::vector<Loop> loops_;
  std::optional<std::uint32_t> poll_of_host_;
  std::optional<std::uint32_t> poll_;
  bool is_undecided_ = false;
};

}  // namespace wg::engine
