// Explains one traced event in plain sentences. Everything said follows from the traced masks and addresses.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/explain/headline.h"
#include "core/trace/lanes.h"

namespace wg {

struct Story {
  std::string action;    ///< "32 of 32 lanes read tile".
  std::string headline;  ///< "32 wavefronts".
  std::string verdict;   ///< "1 would do".
  Tone tone = Tone::Neutral;
  std::vector<std::string> sentences;
};

/// `arrays` have their shapes.
[[nodiscard]] Story story_of(const Kernel& kernel, std::span<const Array> arrays, const WarpTrace& warp,
                             const TraceEvent& event);

/// Why a wasteful global or shared request costs what it does; for a bank conflict, also a padding and a swizzle that
/// have been tried on the requests of all the block's warps.
[[nodiscard]] std::string cause_of(const Kernel& kernel, std::span<const Array> arrays, const BlockTrace& trace,
                                   EventId id);

}  // namespace wg
