// Finds races in the shared memory of one block, and reads of what nothing has written.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/analysis/races/cluster_sync.h"
#include "core/analysis/races/line_history.h"

namespace wg {

/// Between two barriers, an array is mostly only read, or only updated by atomics. Such accesses are just put aside,
/// and are dropped at the barrier unless one of another kind has come near them.
class SharedHistory {
 public:
  /// Both must outlive this.
  SharedHistory(const SyncRules& rules, Hazards& hazards) : rules_(&rules), hazards_(&hazards) {}

  /// For another block. Bytes below `first_byte` are not the kernel's own.
  void start(std::uint64_t first_byte);
  /// Before its first access. `sync` must outlive the last.
  void join(const ClusterSync& sync, std::uint32_t rank) {
    sync_ = &sync;
    rank_ = rank;
  }

  /// `hull` holds all of the access.
  void enter(const WarpAccess& access, const Hull& hull, const Stamp& stamp);
  void enter(const LineHistory::Sweep& sweep, const Stamp& stamp);

  void assume_written() { first_unwritten_ = UINT64_MAX; }

  /// All the block's threads have passed a barrier.
  void pass_barrier();

 private:
  struct Deferred {
    Deferred(const WarpAccess& of, const Stamp& when);

    Stamp stamp;
    LaneMask lanes;
    std::uint64_t origin;
    std::array<std::int64_t, kWarpSize> offsets;
  };

  void make_room(const Hull& hull);
  /// Notes the kind of an access, and returns whether one of another kind has come near it.
  bool meets_others(SiteKind kind, const Hull& hull);
  [[nodiscard]] RaceQuery query_of(const Stamp& stamp) const;
  void skip_written();
  void forget_accesses();
  /// Returns the hull of those that are left.
  Hull keep_flights(const Hull& hull);
  void note_written(const WarpAccess& access, const Hull& hull, const Stamp& stamp);
  void judge(const WarpAccess& access, const Stamp& stamp);
  void judge_deferred();
  [[nodiscard]] std::span<LineHistory> lines_of(const Hull& hull);

  const SyncRules* rules_;
  Hazards* hazards_;
  const ClusterSync* sync_ = nullptr;
  std::uint32_t rank_ = 0;
  std::vector<LineHistory> lines_;
  /// Since the last barrier.
  Hull loads_;
  Hull stores_;
  Hull atomics_;
  std::vector<Deferred> deferred_;
  /// 1 for each byte that has been written.
  std::vector<std::uint8_t> written_;
  std::uint64_t first_unwritten_ = 0;
};

}  // namespace wg
