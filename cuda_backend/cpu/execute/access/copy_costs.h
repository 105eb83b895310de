// What the two halves of a cp.async cost. Each depends on the addresses of both.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "core/analysis/costs/lane_copy.h"
#include "cuda_backend/cpu/execute/access/address_pattern.h"

namespace wg::engine::cpu {

/// Of one instruction. They are worked out again only when the addresses lie differently.
class CopyCosts {
 public:
  struct Half {
    const AddressPattern& pattern;
    /// The first lane's address. Empty if no lane takes part.
    std::optional<std::uint64_t> first;
  };

  explicit CopyCosts(const Site& site) : copy_(lane_copy_of(site)) {}

  void follow(const Half& global, const Half& shared) {
    const Layouts layouts{layout_of(global), layout_of(shared)};
    if (layouts == layouts_) return;
    layouts_ = layouts;
    copy_.reading = take_lanes(global, copy_.global);
    copy_.writing = take_lanes(shared, copy_.shared);
    load_ = load_cost(copy_);
    store_ = store_cost(copy_);
  }

  [[nodiscard]] const Tally& load() const { return load_; }
  [[nodiscard]] const Tally& store() const { return store_; }

 private:
  /// A pattern's version, and where it starts within a row of banks. No cost changes when all lanes move by such a row.
  using Layout = std::pair<std::uint64_t, std::uint64_t>;
  using Layouts = std::pair<Layout, Layout>;

  [[nodiscard]] static Layout layout_of(const Half& half) {
    return half.first ? Layout{half.pattern.version(), *half.first % (kBanks * kBankBytes)} : Layout{};
  }

  LaneMask take_lanes(const Half& half, LaneAddresses& addresses) const {
    if (!half.first) return 0;
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane)
      addresses[lane] = (*half.first + half.pattern.offsets()[lane]) / copy_.bytes * copy_.bytes;
    return half.pattern.lanes();
  }

  LaneCopy copy_;
  Layouts layouts_;
  Tally load_;
  Tally store_;
};

}  // namespace wg::engine::cpu
