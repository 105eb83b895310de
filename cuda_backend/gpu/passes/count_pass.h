// The count pass: totals for every site over every thread.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

class CountPass {
 public:
  CountPass(KernelRunner& runner, AccessGuard& guard, std::uint32_t sm_count);

  /// As AccessGuard::run(). The other arguments are for the Control.
  std::optional<double> run(const OnTick& on_tick, unsigned char* marks, probes::MarkUse use = probes::MarkUse::Writes);

  /// Works while the pass runs too. The event's launch, time and completeness are the caller's to fill in.
  [[nodiscard]] Counts counts(const LaunchArrays& arrays) const;

  [[nodiscard]] Footprints footprints(const LaunchArrays& arrays) const;

  /// As StoreEnds.
  [[nodiscard]] std::vector<std::uint64_t> store_ends() const;

  /// One block for each pattern of barrier arrivals that differs from the commonest, rarest first.
  [[nodiscard]] std::vector<std::uint64_t> blocks_with_unusual_barriers() const;

 private:
  struct Plan {
    probes::Control control{};  ///< Without pointers.
    std::size_t shards = 0, footprints = 0, signatures = 0, finished = 0, end = 0;
  };

  static Plan make_plan(const KernelRunner& runner, std::size_t slots, std::uint32_t sm_count);
  /// All the shards in one.
  [[nodiscard]] std::vector<std::uint64_t> merged_shards() const;

  KernelRunner* runner_;
  AccessGuard* guard_;
  Plan plan_;
  DeviceBuffer buffer_;
};

}  // namespace wg::engine::gpu
