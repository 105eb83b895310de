// The accesses to one line of memory that a later access may still race with, and the rule for a race.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/analysis/races/flights.h"
#include "core/analysis/races/grid_order.h"
#include "core/analysis/races/hazards.h"
#include "core/analysis/races/warp_access.h"

namespace wg {

/// An access as it is judged.
struct RaceQuery {
  const SyncRules& rules;
  Space space;
  Stamp stamp;
  const Knowledge& knowledge;
  /// Null if only the cluster's own clocks can order two accesses.
  const GridOrder* grid;
  Hazards& hazards;
  /// These two are for shared memory. The rank is that of the block which has it.
  const Flights* flights = nullptr;
  std::uint32_t rank = 0;
};

class LineHistory {
 public:
  static constexpr std::uint32_t kBytes = 128;

  /// One bit for each byte of the line.
  using ByteMask = __uint128_t;

  /// What one thread's bulk copy, or one warp's product, does to a line. Its values are not known.
  struct Sweep {
    /// Of the line's first byte.
    std::uint64_t address = 0;
    ByteMask bytes = 0;
    SiteKind kind = SiteKind::Load;
    std::uint32_t lane = 0;
  };

  /// Calls `visit` with the address of each line that has some of a range, and those bytes.
  template <class Visit>
  static void for_each_part(std::uint64_t address, std::uint64_t bytes, Visit visit) {
    for (const std::uint64_t end = address + bytes; address < end; address += kBytes - address % kBytes) {
      const std::uint64_t count = std::min(kBytes - address % kBytes, end - address);
      visit(address - address % kBytes, ~ByteMask{0} >> (kBytes - count) << address % kBytes);
    }
  }

  /// Reports the races of those `lanes` that lie in this line, from the first up to one that does not, and remembers
  /// them. Returns them.
  LaneMask enter(const WarpAccess& access, LaneMask lanes, const RaceQuery& query);
  void enter(const Sweep& sweep, const RaceQuery& query);

  /// When all of them come before whatever is still to come.
  void forget_accesses() {
    touches_.clear();
    touched_ = 0;
  }
  /// The same, except for the flights that are not over for a warp. False if none is left.
  bool keep_flights(const Flights& flights, const Knowledge& knowledge, Actor warp);
  void forget_values() { known_ = 0; }

  [[nodiscard]] std::size_t heap_bytes() const { return touches_.capacity() * sizeof(Touch); }

 private:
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
    /// 0 for a Sweep, whose one lane has all the bytes.
    std::uint8_t size = 0;
    /// Whether some bytes are reached by several lanes.
    bool shares_bytes = false;
    /// A store by threads that have read the same bytes.
    bool is_update = false;
    /// 0 for lanes that take no part.
    std::array<std::uint8_t, kWarpSize> offsets{};

    [[nodiscard]] ByteMask bytes_of(std::uint32_t lane) const {
      return size == 0 ? bytes : ByteMask{used} << offsets[lane];
    }
  };

  class Entry;

  std::vector<Touch> touches_;
  ByteMask touched_ = 0;
  /// The bytes of `values_` that hold what memory does.
  ByteMask known_ = 0;
  std::array<std::byte, kBytes> values_{};
};

}  // namespace wg
