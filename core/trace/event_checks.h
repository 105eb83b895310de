// What a Recording requires of the parts that several events have. All throw MalformedData.
#pragma once

#include <span>

#include "core/trace/events.h"

namespace wg {

/// Apart, so that require() is small enough to be inlined in the loops over millions of entries.
[[noreturn]] void refuse_event(const char* what);

inline void require(bool holds, const char* what) {
  if (!holds) refuse_event(what);
}

[[nodiscard]] constexpr bool is_concrete(Space space) {
  return (space >= Space::Global && space <= Space::Constant) || space == Space::Cluster;
}

/// Whether it has cells, which do not overlap and all lie within that many bytes.
[[nodiscard]] bool fits_in(const CellWindow& window, std::uint64_t bytes);

void check_site(const Site& site, std::span<const Site> sites);
void check_arrays(std::span<const Array> arrays);
void check_trace(const BlockTrace& trace, const LaunchBegin& launch, std::span<const Site> sites);
void check_marks(const Twin& twin);

}  // namespace wg
