// What the probed clone needs in every pass in order to tell good accesses from bad ones, and what it then reports.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/engine/link/detail_limits.h"
#include "cuda_backend/engine/memory/launch_arrays.h"
#include "cuda_backend/gpu/replay/kernel_runner.h"
#include "cuda_backend/plan/shared_window.h"

namespace wg::engine::gpu {

/// Where in Control::marks each allocation has its own.
struct MarkLayout {
  explicit MarkLayout(const MemoryMap& memory);

  std::map<std::uint64_t, std::uint64_t> first;  ///< By base.
  std::uint64_t bytes = 0;
};

class AccessGuard {
 public:
  AccessGuard(KernelRunner& runner, const MemoryMap& memory, const LaunchArrays& arrays, const Device& device,
              double watchdog_ms);

  /// Later runs are of the tallied clone, which takes no marks and traces nothing. If it gives up, it is stopped, and
  /// all that it reports is void but the memory that it used.
  void use_tallied_clone(bool is_used);

  /// Runs the clone and returns its milliseconds. `control` has the fields of one pass filled in; this adds its
  /// own. A kernel may loop for ever on the zero that a suppressed load gives it, so it is stopped if it goes on for
  /// long after a fault. Then, or if `on_tick` stops it or it outlasts a `watchdog_ms` that is not 0, there is no
  /// result. What it has written is marked for restoring.
  std::optional<double> run(probes::Control control, const OnTick& on_tick = {},
                            std::chrono::milliseconds tick = kUsualTick);

  /// The base of the allocation in each slot: the arguments' first, then the newest.
  [[nodiscard]] const std::vector<std::uint64_t>& slots() const { return slots_; }

  /// What a parameter's quick probes serve.
  [[nodiscard]] const probes::ParameterRegion& parameter(std::size_t index) const { return parameters_.at(index); }

  /// As in Control::regions.
  [[nodiscard]] std::uint32_t region_of(std::uint64_t base) const;
  [[nodiscard]] std::uint32_t region_count() const { return static_cast<std::uint32_t>(allocations_.size()); }

  /// These three work while the clone runs too.
  [[nodiscard]] probes::Status status() const;
  [[nodiscard]] std::vector<SiteFault> faults() const;
  /// Lists what the clone has touched so far.
  void note_memory_use(LaunchArrays& arrays) const;

  /// Of the last run, as Control::region_uses.
  [[nodiscard]] std::vector<probes::RegionUse> uses() const;
  /// Whether a region of that use may have been read.
  [[nodiscard]] bool has_read(probes::RegionUse use) const;
  /// The allocations whose contents the last run depended on.
  [[nodiscard]] std::vector<Allocation> inputs() const;
  /// Those that it wrote to.
  [[nodiscard]] std::vector<Allocation> outputs() const;

 private:
  struct Offsets {
    std::size_t status, stop_flags, uses, faults, origins, variables, regions, end;
  };

  static Offsets lay_out(const KernelPlan& plan, std::size_t regions);
  void choose_slots(const LaunchArrays& arrays);
  [[nodiscard]] std::uint32_t slot_at(std::uint64_t base) const;
  void note_writes() const;
  void upload_regions(const MarkLayout& marks) const;
  void describe_parameters(const MemoryMap& memory, const MarkLayout& marks);

  KernelRunner* runner_;
  CUfunction clone_;
  std::vector<Allocation> allocations_;  ///< By base, as the regions are.
  std::vector<std::uint64_t> slots_;
  std::array<probes::ParameterRegion, probes::kMaxParameters> parameters_{};
  Offsets offsets_;
  DeviceBuffer buffer_;
  SharedWindow shared_;
  std::uint32_t shared_offset_mask_;
  double watchdog_ms_;
  /// Once some threads have been made to leave, the others may go wrong through no fault of the kernel's.
  std::optional<std::vector<SiteFault>> faults_before_stop_;
};

}  // namespace wg::engine::gpu
