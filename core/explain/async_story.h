// Words for the events that are neither an access nor a branch, and came with tensor cores and clusters.
#pragma once

#include <span>
#include <string>

#include "core/explain/story.h"

namespace wg {

/// For a site of the kind Arrive, Wait, Upkeep, BulkCopy, Matrix or Texel.
struct SiteWords {
  std::string name;     ///< "wait for copies".
  std::string deed;     ///< What one thread does: "waits for its copies".
  std::string meaning;  ///< A sentence or two.
};

[[nodiscard]] SiteWords words_of(const Site& site);

/// For an event of such a site.
[[nodiscard]] Story async_story(const Site& site, std::span<const Array> arrays, const WarpTrace& warp,
                                const TraceEvent& event);

/// "tile[7][5]", or the bare address outside every array. Another block's ends in "of rank 1". `bytes` is as in
/// element_text().
[[nodiscard]] std::string place_text(std::span<const Array> arrays, Space space, std::uint64_t address,
                                     std::uint32_t bytes = 0);

}  // namespace wg
