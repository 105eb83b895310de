// Finds races in the shared memory of one block, and reads of what nothing has written.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/analysis/races/line_history.h"

namespace wg {

/// Some bytes and all between them.
struct Hull {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;

  [[nodiscard]] bool overlaps(const Hull& other) const { return begin < other.end && other.begin < end; }
  void add(const Hull& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

/// Between two barriers, an array is mostly only read, or only updated by atomics. Such accesses are just put aside,
/// and are dropped at the barrier unless one of another kind has come near them.
class SharedHistory {
 public:
  /// All three must outlive this.
  SharedHistory(const SyncRules& rules, const BlockOrder& order, Hazards& hazards)
      : rules_(&rules), order_(&order), hazards_(&hazards) {}

  /// For another block. Bytes below `first_byte` are not the kernel's own.
  void start(std::uint64_t first_byte);

  /// `hull` holds all of the access.
  void enter(const WarpAccess& access, const Hull& hull, const Stamp& stamp);

  void assume_written() { first_unwritten_ = UINT64_MAX; }

  /// All threads have passed a barrier.
  void pass_barrier();

 private:
  struct Deferred {
    Deferred(const WarpAccess& of, const Stamp& when);

    Stamp stamp;
    LaneMask lanes;
    std::uint64_t origin;
    std::array<std::int64_t, kWarpSize> offsets;
  };

  void note_written(const WarpAccess& access, const Hull& hull, const Stamp& stamp);
  void judge(const WarpAccess& access, const Stamp& stamp);
  void judge_deferred();
  [[nodiscard]] std::span<LineHistory> lines_of(const Hull& hull);

  const SyncRules* rules_;
  const BlockOrder* order_;
  Hazards* hazards_;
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
