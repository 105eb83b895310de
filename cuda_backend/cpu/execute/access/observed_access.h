// One execution of a load, store or atomic, as observers are told of it.
#pragma once

#include "cuda_backend/cpu/execute/access/transfers.h"

namespace wg::engine::cpu {

/// It is good only during the call that hands it over.
class ObservedAccess {
 public:
  ObservedAccess(const Op& op, WarpState& warp, const WarpAccess& lanes, const Hull& hull, const RegionUse* use,
                 Space space, const AddressPattern& pattern)
      : op_(op), warp_(warp), lanes_(lanes), hull_(hull), use_(use), space_(space), pattern_(pattern) {}

  [[nodiscard]] LanesAt at() const { return {op_.site, warp_.number(), lanes_.lanes}; }
  [[nodiscard]] Space space() const { return space_; }
  [[nodiscard]] bool is_store() const { return op_.code == Code::Store; }
  [[nodiscard]] bool is_ordered() const { return op_.is_ordered; }
  /// Holds all of its bytes.
  [[nodiscard]] const Hull& hull() const { return hull_; }
  /// Only in global memory.
  [[nodiscard]] const RegionUse& use() const { return *use_; }

  /// That of all the instruction's lanes, with those that are left out here.
  [[nodiscard]] const AddressPattern& pattern() const { return pattern_; }
  /// With no values.
  [[nodiscard]] const WarpAccess& lanes() const { return lanes_; }
  /// For a store, or a load from global memory: with what the lanes have in their registers. The values of a vector are
  /// gathered in `buffer`. An atomic gets none.
  [[nodiscard]] WarpAccess with_values(LaneBytes& buffer) const {
    WarpAccess access = lanes_;
    if (op_.code == Code::Atomic) return access;
    if (op_.components > 1) store_lanes(op_, warp_, access.lanes, Places(buffer));
    access.values = op_.components > 1 ? buffer.data() : warp_.operand(op_, 1);
    access.value_stride = op_.components > 1 ? kMaxLaneBytes : std::max<U32>(op_.component_bytes, 4);
    return access;
  }

 private:
  const Op& op_;
  WarpState& warp_;
  const WarpAccess& lanes_;
  const Hull& hull_;
  const RegionUse* use_;
  Space space_;
  const AddressPattern& pattern_;
};

}  // namespace wg::engine::cpu
