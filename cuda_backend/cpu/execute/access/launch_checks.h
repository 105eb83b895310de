// What the blocks of a launch share in checking races, and reads of global memory that nothing has written.
#pragma once

#include <cstdint>
#include <map>

#include "core/analysis/races/block_checks.h"
#include "cuda_backend/cpu/execute/access/read_marks.h"
#include "cuda_backend/cpu/execute/state.h"

namespace wg::engine::cpu {

/// Stores are always checked. Loads and atomics are only in regions that are known to have more than one of the three.
class LaunchChecks {
 public:
  /// By a region's base, as RegionUse::Watch::kinds.
  using Kinds = std::map<std::uint64_t, std::uint8_t>;

  /// The first two must outlive this. `journal` gets the writes of the run. `known` is from an earlier run.
  LaunchChecks(const LaunchState& launch, const UndoJournal& journal, Kinds known = {});
  LaunchChecks(const LaunchChecks&) = delete;
  LaunchChecks& operator=(const LaunchChecks&) = delete;

  /// From now on the run only marks what it reads. `reads` must outlive this.
  void only_mark(ReadMarks& reads) { reads_ = &reads; }

  [[nodiscard]] std::unique_ptr<BlockChecks> for_block() {
    return std::make_unique<BlockChecks>(rules_, history_.order());
  }

  /// For an access that lies in `hull`, within the region: before a store or atomic, and after a load. Returns whether
  /// it may race. Blocks can call it at the same time.
  [[nodiscard]] bool watch(LanesAt at, const WarpAccess& access, const Hull& hull, RegionUse& use,
                           BlockState& block) const;

  /// Call this after each round of a block, in the order in which the blocks have run alone.
  void take_from(BlockState& block);

  [[nodiscard]] const Hazards& hazards() const { return hazards_; }
  /// As BlockChecks::loose_ends().
  [[nodiscard]] std::size_t loose_ends() const { return loose_ends_; }
  [[nodiscard]] std::uint64_t restarts() const { return history_.restarts(); }
  /// Whether the run has shown accesses to be able to race that were taken for safe. Another, given kinds(), has all.
  [[nodiscard]] bool has_skipped_too_much() const;
  [[nodiscard]] const Kinds& kinds() const { return seen_; }

 private:
  [[nodiscard]] std::uint8_t kind_of(std::uint32_t site) const;
  [[nodiscard]] bool was_known_to_mix(std::uint64_t base) const;
  /// `bytes` is as SyncRule::used_bytes.
  [[nodiscard]] bool is_unwritten(const Region& region, std::uint64_t address, std::uint32_t bytes,
                                  const WriteBuffer& pending) const;
  void mark_reads(const SyncRule& rule, const WarpAccess& access, RegionUse& use) const;

  const LaunchState& launch_;
  const UndoJournal& journal_;
  SyncRules rules_;
  GlobalHistory history_;
  Hazards hazards_;
  Kinds known_;
  Kinds seen_;
  std::size_t loose_ends_ = 0;
  ReadMarks* reads_ = nullptr;
};

}  // namespace wg::engine::cpu
