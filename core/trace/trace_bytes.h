// How much room a trace takes.
#pragma once

#include <cstdint>
#include <span>

#include "core/trace/events.h"

namespace wg {

[[nodiscard]] inline std::uint64_t bytes_of(const BlockTrace& trace) {
  std::uint64_t bytes = 0;
  for (const WarpTrace& warp : trace.warps) {
    bytes += std::span(warp.events).size_bytes() + std::span(warp.addresses).size_bytes() +
             std::span(warp.values).size_bytes();
  }
  return bytes;
}

}  // namespace wg
