// Which blocks of a launch are traced.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/link/launch_reporter.h"

namespace wg::engine {

/// The blocks that pass barriers in one way.
struct BarrierPattern {
  std::uint64_t blocks = 0;
  std::uint64_t first_block = 0;

  auto operator<=>(const BarrierPattern&) const = default;
};

/// By a signature of each block's barrier arrivals.
using BarrierPatterns = std::map<std::uint64_t, BarrierPattern>;

/// One block for each pattern but the commonest, rarest first.
[[nodiscard]] std::vector<std::uint64_t> unusual_blocks(const BarrierPatterns& patterns);

/// The blocks that the settings name, and the first, middle and last with the first few of `faulty` and `unusual`,
/// unless the kernel has been traced often enough and none is faulty. Sorted. A trial has its first block, and the
/// first that is faulty. Where arrays are kept, a small launch or trial has all its blocks. Clusters are whole.
[[nodiscard]] std::vector<std::uint64_t> blocks_to_trace(const LaunchReporter& reporter, const LaunchShape& shape,
                                                         std::uint32_t earlier_launches,
                                                         std::span<const std::uint64_t> faulty = {},
                                                         std::span<const std::uint64_t> unusual = {});

/// Says why blocks_to_trace() has none.
void explain_no_traces(LaunchReporter& reporter, const LaunchShape& shape);

}  // namespace wg::engine
