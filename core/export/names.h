// The words and figures that reports and exported files have in common.
#pragma once

#include <cstdint>
#include <string>

#include "core/trace/events.h"

namespace wg {

[[nodiscard]] inline const char* name_of(Resource resource) {
  switch (resource) {
    case Resource::Warps:
      return "warps";
    case Resource::Registers:
      return "registers";
    case Resource::SharedMemory:
      return "shared_memory";
    default:
      return "blocks";
  }
}

[[nodiscard]] inline const char* name_of(Result result) {
  return result == Result::Failed ? "failed" : result == Result::Differs ? "differs" : "same";
}

/// For shared memory: the wavefronts beyond the ideal.
[[nodiscard]] inline std::uint64_t conflicts_of(const Tally& tally) {
  return tally.cost > tally.ideal ? tally.cost - tally.ideal : 0;
}

}  // namespace wg
