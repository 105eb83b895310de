// Checks a launch for races, faults of synchronisation, and reads of memory that nothing has written.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "core/analysis/races/block_checks.h"
#include "cuda_backend/cpu/execute/observer.h"
#include "cuda_backend/cpu/execute/state.h"

namespace wg::engine::cpu {

/// Stores are always checked. Loads and atomics are only in regions that are known to have more than one of the three.
class LaunchChecks final : public LaunchObserver {
 public:
  /// By a region's base: one bit each for its loads, stores and atomics.
  using Kinds = std::map<std::uint64_t, std::uint8_t>;

  /// The first two must outlive this. `journal` gets the writes of the run. `known` is from an earlier run.
  LaunchChecks(const LaunchState& launch, const UndoJournal& journal, Kinds known = {});
  LaunchChecks(const LaunchChecks&) = delete;
  LaunchChecks& operator=(const LaunchChecks&) = delete;

  [[nodiscard]] std::unique_ptr<BlockObserver> for_block(BlockState& block) override;

  [[nodiscard]] const Hazards& hazards() const { return hazards_; }
  /// As BlockChecks::loose_ends().
  [[nodiscard]] std::size_t loose_ends() const { return loose_ends_; }
  [[nodiscard]] std::uint64_t restarts() const { return history_.restarts(); }
  /// Whether the run has shown accesses to be able to race that were taken for safe. Another, given kinds(), has all.
  [[nodiscard]] bool has_skipped_too_much() const;
  [[nodiscard]] const Kinds& kinds() const { return seen_; }

 private:
  class OfBlock;

  [[nodiscard]] std::uint8_t kind_of(std::uint32_t site) const;
  [[nodiscard]] bool was_known_to_mix(std::uint64_t base) const;
  /// `bytes` is as SyncRule::used_bytes.
  [[nodiscard]] bool is_unwritten(const Region& region, std::uint64_t address, std::uint32_t bytes,
                                  const WriteBuffer& pending) const;

  const LaunchState& launch_;
  const UndoJournal& journal_;
  SyncRules rules_;
  GlobalHistory history_;
  Hazards hazards_;
  Kinds known_;
  Kinds seen_;
  /// The CUDA runtime writes with no site.
  bool sees_local_writes_ =
      std::ranges::none_of(launch_.program->calls, gives_through_pointer, &CallSite::runtime_function);
  std::size_t loose_ends_ = 0;
};

}  // namespace wg::engine::cpu
