// Follows a value back: to the store that put it into shared memory, and to the load that the store only passed on.
#pragma once

#include <cstdint>
#include <optional>

#include "core/trace/lanes.h"

namespace wg {

/// One lane's part in a traced access, and one of the bytes that it reached.
struct LaneAccess {
  EventId id;
  std::uint32_t lane = 0;
  std::uint64_t address = 0;

  bool operator==(const LaneAccess&) const = default;

  [[nodiscard]] std::uint32_t thread() const { return id.warp * kWarpSize + lane; }
};

/// The last traced store or atomic to the shared byte at `address` before `clock`. Empty if there was none, or if a
/// capped warp may have made a later one.
[[nodiscard]] std::optional<LaneAccess> last_shared_writer(const Kernel& kernel, const BlockTrace& trace,
                                                           std::uint64_t address, std::uint64_t clock);

/// The same thread's load of the byte that `store` wrote, if the store is a plain copy: the code leads from one to the
/// other with no arithmetic, and the traced values agree.
[[nodiscard]] std::optional<LaneAccess> copied_load(const Kernel& kernel, const BlockTrace& trace, LaneAccess store);

/// Whether bulk copies or other blocks may write a block's shared memory, of which its trace has no values.
[[nodiscard]] bool is_shared_filled_unseen(std::span<const Site> sites, const LaunchBegin& begin);

}  // namespace wg
