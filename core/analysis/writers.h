// Finds the store that put a value into shared memory.
#pragma once

#include <cstdint>
#include <optional>

#include "core/trace/events.h"

namespace wg {

struct Writer {
  std::uint32_t thread = 0;  ///< Its index in the block.
  std::uint32_t site = 0;
};

/// The last traced store or atomic to the shared byte at `address` before `clock`. Empty if there was none, or if a
/// capped warp may have made a later one.
[[nodiscard]] std::optional<Writer> last_shared_writer(const Kernel& kernel, const BlockTrace& trace,
                                                       std::uint64_t address, std::uint64_t clock);

}  // namespace wg
