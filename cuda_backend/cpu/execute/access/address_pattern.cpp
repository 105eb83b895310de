// Highway compiles this file once for each target.
#include "cuda_backend/cpu/execute/access/address_pattern.h"

#include <algorithm>

#include "cuda_backend/cpu/execute/lanes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cuda_backend/cpu/execute/access/address_pattern.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wg::engine::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
HWY_INLINE bool matches(const std::byte* values, const T* offsets, T first, LaneMask lanes) {
  constexpr hn::ScalableTag<T> d;
  const auto difference = [&](std::size_t lane) HWY_ATTR {
    return hn::Xor(hn::Load(d, reinterpret_cast<const T*>(values) + lane),
                   hn::Add(hn::Set(d, first), hn::Load(d, offsets + lane)));
  };
  if (lanes == kAllLanes) {
    auto any = hn::Zero(d);
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kWarpSize; lane += hn::MaxLanes(d)) any = hn::Or(any, difference(lane));
    return hn::AllTrue(d, hn::Eq(any, hn::Zero(d)));
  }
  U64 same = 0;
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < kWarpSize; lane += hn::MaxLanes(d))
    same |= hn::BitsFromMask(d, hn::Eq(difference(lane), hn::Zero(d))) << lane;
  return (lanes & ~same) == 0;
}

}  // namespace

bool matches_narrow(const std::byte* values, const U32* offsets, U32 first, LaneMask lanes) {
  return matches(values, offsets, first, lanes);
}

bool matches_wide(const std::byte* values, const S64* offsets, S64 first, LaneMask lanes) {
  return matches(values, offsets, first, lanes);
}

}  // namespace wg::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wg::engine::cpu {

HWY_EXPORT(matches_narrow);
HWY_EXPORT(matches_wide);

std::uint64_t AddressPattern::follow(const std::byte* values, bool is_wide, LaneMask lanes) {
  const U32 lane = std::countr_zero(lanes);
  const U64 first = read_word(values, lane, is_wide);
  const bool is_known =
      lanes == lanes_ &&
      (is_wide ? HWY_DYNAMIC_DISPATCH(matches_wide)(values, offsets_.data(), static_cast<S64>(first), lanes)
               : HWY_DYNAMIC_DISPATCH(matches_narrow)(values, narrow_offsets_.data(), static_cast<U32>(first), lanes));
  if (!is_known) learn(values, is_wide, lanes, first);
  return first;
}

void AddressPattern::learn(const std::byte* values, bool is_wide, LaneMask lanes, std::uint64_t first) {
  const U64 version = version_ + 1;
  *this = {};
  version_ = version;
  lanes_ = lanes;
  is_regular_ = has_regular_halves_ = lanes == kAllLanes;
  S64 highest = 0;
  for_each_lane(lanes, [&](U32 lane) {
    const S64 offset = is_wide ? static_cast<S64>(read_lane<U64>(values, lane) - first)
                               : static_cast<S32>(read_lane<U32>(values, lane) - first);
    offsets_[lane] = offset;
    narrow_offsets_[lane] = static_cast<U32>(offset);
    lowest_ = std::min(lowest_, offset);
    highest = std::max(highest, offset);
    any_bits_ |= static_cast<U64>(offset);
    is_regular_ = is_regular_ && static_cast<U64>(offset) == lane * static_cast<U64>(offsets_[1]);
    has_regular_halves_ =
        has_regular_halves_ && static_cast<U64>(offset) - static_cast<U64>(offsets_[lane & kHalfWarp]) ==
                                   lane % kHalfWarp * static_cast<U64>(offsets_[1]);
  });
  span_ = std::min(static_cast<U64>(highest) - static_cast<U64>(lowest_), U64{1} << 62);
}

AddressPattern::Cost AddressPattern::work_out(const Site& site, Space space, std::uint64_t first) const {
  LaneAddresses addresses;
  for (U32 lane = 0; lane < kWarpSize; ++lane) addresses[lane] = first + offsets_[lane];
  const Tally tally = cost_of(machine_request(site, space, lanes_, addresses));
  return {space, static_cast<U8>(tally.lanes), static_cast<U8>(tally.cost), static_cast<U8>(tally.ideal)};
}

}  // namespace wg::engine::cpu
#endif
