// The accesses to one line of memory that a later access may still race with, and the rule for a race.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/analysis/races/happens_before.h"
#include "core/analysis/races/hazards.h"

namespace wg {

/// One execution of a load, store or atomic. Each lane is aligned to its size.
struct WarpAccess {
  LaneMask lanes = 0;
  /// A lane's address is `origin` plus its offset.
  std::uint64_t origin = 0;
  const std::int64_t* offsets = nullptr;
  /// What each lane has stored or loaded, `value_stride` bytes apart. Not needed for atomics, nor for shared loads.
  const std::byte* values = nullptr;
  std::uint32_t value_stride = 0;

  [[nodiscard]] std::uint64_t address_of(std::uint32_t lane) const { return origin + offsets[lane]; }
};

/// An access as it is judged.
struct RaceQuery {
  const SyncRules& rules;
  Space space;
  Stamp stamp;
  const Knowledge& knowledge;
  /// Null for shared memory.
  const GridOrder* grid;
  Hazards& hazards;
};

class LineHistory {
 public:
  static constexpr std::uint32_t kBytes = 128;

  /// Reports the races of those `lanes` that lie in this line, from the first up to one that does not, and remembers
  /// them. Returns them.
  LaneMask enter(const WarpAccess& access, LaneMask lanes, const RaceQuery& query);

  /// When all of them come before whatever is still to come.
  void forget_accesses() {
    touches_.clear();
    touched_ = 0;
  }
  void forget_values() { known_ = 0; }

  [[nodiscard]] std::size_t heap_bytes() const { return touches_.capacity() * sizeof(Touch); }

 private:
  /// One bit for each byte of the line.
  using ByteMask = __uint128_t;

  /// The part of an access that lies in the line.
  struct Touch {
    ByteMask bytes = 0;
    Stamp stamp;
    LaneMask lanes = 0;
    /// The lanes of a store that left memory as it was, and so count as reading.
    LaneMask idle = 0;
    /// As SyncRule::used_bytes.
    std::uint32_t used = 0;
    SiteKind kind = SiteKind::Load;
    std::uint8_t size = 0;
    /// Whether some bytes are reached by several lanes.
    bool shares_bytes = false;
    /// A store by threads that have read the same bytes.
    bool is_update = false;
    /// 0 for lanes that take no part.
    std::array<std::uint8_t, kWarpSize> offsets{};

    [[nodiscard]] ByteMask bytes_of(std::uint32_t lane) const { return ByteMask{used} << offsets[lane]; }
  };

  class Entry;

  std::vector<Touch> touches_;
  ByteMask touched_ = 0;
  /// The bytes of `values_` that hold what memory does.
  ByteMask known_ = 0;
  std::array<std::byte, kBytes> values_{};
};

}  // namespace wg
