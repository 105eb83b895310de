// Moves the values of a load or store between registers and the host's memory.
#pragma once

#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// Where each lane's bytes are.
struct Places {
  std::uintptr_t origin = 0;
  const LaneOffsets* offsets = nullptr;

  Places(const std::byte* start, const LaneOffsets& from_start)
      : origin(reinterpret_cast<std::uintptr_t>(start)), offsets(&from_start) {}
  explicit Places(LaneBytes& bytes);

  [[nodiscard]] std::byte* operator[](U32 lane) const {
    return reinterpret_cast<std::byte*>(origin + (*offsets)[lane]);  // NOLINT(performance-no-int-to-ptr)
  }
};

void load_lanes(const Op& op, WarpState& warp, LaneMask lanes, Places places);
/// All lanes load the same bytes.
void load_broadcast(const Op& op, WarpState& warp, const std::byte* place);
/// For a load, this stores the values that it has loaded. The highest of several lanes at one place wins.
void store_lanes(const Op& op, WarpState& warp, LaneMask lanes, Places places);

}  // namespace wg::engine::cpu
