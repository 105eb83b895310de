// What the probed clone needs in every pass in order to tell good accesses from bad ones, and what it then reports.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cuda_backend/engine/fault_findings.h"
#include "cuda_backend/engine/launch_feed.h"
#include "cuda_backend/gpu/replayer.h"

namespace wg::gpu {

/// Where in Control::marks each allocation has its own.
struct MarkLayout {
  explicit MarkLayout(const MemoryMap& memory);

  std::map<std::uint64_t, std::uint64_t> first;  ///< By base.
  std::uint64_t bytes = 0;
};

class AccessGuard {
 public:
  AccessGuard(Replayer& replayer, const MemoryMap& memory, const LaunchArrays& arrays,
              std::uint32_t reserved_shared_bytes);

  /// Runs the probed clone and returns its milliseconds. `control` has the fields of one pass filled in; this adds its
  /// own. A kernel may loop for ever on the zero that a suppressed load gives it, so it is stopped if it goes on for
  /// long after a fault. Then, or if `on_tick` stops it, there is no result.
  std::optional<double> run(probes::Control control, const OnTick& on_tick = {},
                            std::chrono::milliseconds tick = kUsualTick);

  /// The base of the allocation in each slot: the arguments' first, then the newest.
  [[nodiscard]] const std::vector<std::uint64_t>& slots() const { return slots_; }

  /// These three work while the clone runs too.
  [[nodiscard]] probes::Status status() const;
  [[nodiscard]] std::vector<SiteFault> faults() const;
  /// Lists what the clone has touched so far, and marks what it has written for restoring.
  void note_memory_use(LaunchArrays& arrays) const;

  /// The allocations whose contents the last run depended on.
  [[nodiscard]] std::vector<Allocation> inputs() const;
  /// Those that it wrote to.
  [[nodiscard]] std::vector<Allocation> outputs() const;

 private:
  struct Offsets {
    std::size_t status, uses, faults, variables, regions, end;
  };

  static Offsets lay_out(const KernelPlan& plan, std::size_t regions);
  void choose_slots(const LaunchArrays& arrays);
  void upload_regions(const MarkLayout& marks) const;
  [[nodiscard]] std::vector<probes::RegionUse> uses() const;

  Replayer* replayer_;
  CUfunction clone_;
  std::vector<Allocation> allocations_;  ///< By base, as the regions are.
  std::vector<std::uint64_t> slots_;
  Offsets offsets_;
  DeviceBuffer buffer_;
  std::uint32_t shared_end_;
  std::uint32_t shared_offset_mask_;
};

}  // namespace wg::gpu
