// Gathers what the blocks of a launch have done.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/block.h"
#include "cuda_backend/engine/launch/trace_choice.h"
#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine::cpu {

class LaunchTotals {
 public:
  /// Adds the arrays that blocks reach to `arrays`. All the arguments must outlive this.
  LaunchTotals(const LaunchState& launch, LaunchArrays& arrays);

  /// Call this after each round of a block.
  void take_from(Block& block);

  [[nodiscard]] std::uint64_t blocks_finished() const { return blocks_finished_; }
  /// Of the blocks that have finished.
  [[nodiscard]] std::uint64_t steps() const { return all_steps_; }
  [[nodiscard]] const std::vector<ArrayTraffic>& traffic() const { return traffic_; }
  [[nodiscard]] const Footprints& footprints() const { return footprints_; }
  /// Of the blocks below `end`, which have finished, as far as a schedule covers them.
  [[nodiscard]] std::span<const std::uint64_t> steps_below(std::uint64_t end) const {
    return std::span(steps_).first(std::min<std::uint64_t>(end, steps_.size()));
  }
  [[nodiscard]] const BarrierPatterns& barrier_patterns() const { return barrier_patterns_; }
  /// The first at each site, by site.
  [[nodiscard]] std::vector<SiteFault> faults() const;
  [[nodiscard]] const std::optional<SiteFault>& fatal_fault() const { return fatal_fault_; }

 private:
  /// The array's place in `traffic_` and among the footprints, if it has one.
  std::optional<std::size_t> follow(std::uint64_t base);

  const LaunchState* launch_;
  LaunchArrays* arrays_;
  std::vector<ArrayTraffic> traffic_;
  Footprints footprints_;
  std::uint64_t blocks_finished_ = 0;
  std::uint64_t all_steps_ = 0;
  std::vector<std::uint64_t> steps_;
  BarrierPatterns barrier_patterns_;
  std::map<std::uint32_t, SiteFault> faults_;
  std::optional<SiteFault> fatal_fault_;
};

}  // namespace wg::engine::cpu
