// How the load and the store of a cp.async differ from others. The store always comes right after the load.
#pragma once

#include "cuda_backend/cpu/execute/access/transfers.h"

namespace wg::engine::cpu {

/// For each of the two, with its first lane's address. The store counts both.
void count_copy(const Op& op, std::uint64_t first, const Turn& turn);

/// These two are for the load, which may read only the start of each lane's bytes. The rest are 0.
[[nodiscard]] U32 bytes_read(const Op& op, WarpState& warp, U32 lane);
void clear_unread_bytes(const Op& op, WarpState& warp, LaneMask lanes);
/// As store_lanes() for the store, which takes effect later. The places are in the block's shared memory.
void start_copy(const Op& op, WarpState& warp, LaneMask lanes, Places places, BlockState& block);

}  // namespace wg::engine::cpu
