// Turns the entries that the probes write for each thread into the traces of warps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/trace/events.h"

namespace wg::engine::gpu {

/// As Control::entry_bytes.
[[nodiscard]] std::uint32_t trace_entry_bytes(std::span<const Site> sites);

/// The downloaded entries of one warp.
struct WarpEntries {
  /// From the first of its first lane on.
  std::span<const unsigned char> bytes;
  /// From a lane to the next, and from an entry of a lane to its next.
  std::size_t entry_bytes = 0;
  std::size_t row_bytes = 0;
  /// How many events each lane had, and how many of those are here at most.
  std::span<const std::uint32_t> lengths;
  std::uint32_t room = 0;
};

/// Keeps up to `cap` events, with the SM's own clock.
[[nodiscard]] WarpTrace assemble_warp(const WarpEntries& entries, std::uint32_t cap, std::span<const Site> sites);

/// Makes the clocks count from the block's first event.
void start_clocks(BlockTrace& trace);

}  // namespace wg::engine::gpu
