// The rules of core/analysis/request_cost.h, worked out by a warp for its own request. Every lane of `lanes` calls
// these together, and all get the same answer.
#pragma once

#include "cuda_backend/probes/control.h"

namespace wg::probes {

struct Cost {
  std::uint32_t actual;
  std::uint32_t ideal;
};

__device__ __forceinline__ std::uint32_t lane_id() {
  std::uint32_t lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ __forceinline__ std::uint32_t lanes_below() {
  std::uint32_t mask;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
  return mask;
}

__device__ __forceinline__ bool leads(std::uint32_t lanes) { return (lanes & lanes_below()) == 0; }

__device__ __forceinline__ std::uint32_t first_lane(std::uint32_t lanes) { return __ffs(lanes) - 1; }

/// The lowest lane of each set of lanes that have the same key.
template <class Key>
__device__ __forceinline__ std::uint32_t distinct(std::uint32_t lanes, Key key) {
  return __ballot_sync(lanes, leads(__match_any_sync(lanes, key)));
}

/// `sector_leaders` gets one lane for each sector.
__device__ __forceinline__ Cost global_cost(std::uint32_t lanes, std::uint64_t address, std::uint32_t bytes,
                                            std::uint32_t& sector_leaders) {
  // Most requests have addresses that never fall from lane to lane. Then a look at the neighbour finds the repeats,
  // which is much faster than a match.
  const std::uint32_t below = lanes & lanes_below();
  const std::uint64_t previous = __shfl_sync(lanes, address, below != 0 ? 31 - __clz(below) : lane_id());
  std::uint32_t address_leaders;
  if (__all_sync(lanes, previous <= address)) {
    address_leaders = __ballot_sync(lanes, below == 0 || previous != address);
    sector_leaders = __ballot_sync(lanes, below == 0 || previous / 32 != address / 32);
  } else {
    address_leaders = distinct(lanes, static_cast<unsigned long long>(address));
    sector_leaders = distinct(lanes, static_cast<unsigned long long>(address / 32));
  }
  return {static_cast<std::uint32_t>(__popc(sector_leaders)), (__popc(address_leaders) * bytes + 31) / 32};
}

__device__ __forceinline__ Cost local_cost(std::uint32_t lanes, std::uint32_t address, std::uint32_t bytes) {
  const std::uint32_t words = (bytes + 3) / 4;
  const std::uint32_t sector = (address & ~3U) | (lane_id() / 8);
  return {__popc(distinct(lanes, sector)) * words, (__popc(lanes) + 7) / 8 * words};
}

__device__ __forceinline__ Cost constant_cost(std::uint32_t lanes, std::uint32_t address) {
  return {static_cast<std::uint32_t>(__popc(distinct(lanes, address))), 1};
}

__device__ __forceinline__ bool lanes_pair_up(std::uint32_t lanes, std::uint32_t address, std::uint32_t distance) {
  const std::uint32_t partner = lane_id() ^ distance;
  const std::uint32_t source = ((lanes >> partner) & 1) != 0 ? partner : lane_id();
  return __all_sync(lanes, __shfl_sync(lanes, address, source) == address);
}

__device__ __forceinline__ Cost shared_cost(std::uint32_t lanes, std::uint32_t address, std::uint32_t bytes,
                                            bool is_load, bool lanes_share_words) {
  const std::uint32_t word_shift = bytes <= 4 ? 2 : __ffs(bytes) - 1;
  std::uint32_t group_shift = 7 - word_shift;
  if (bytes > 4 && is_load && (lanes_pair_up(lanes, address, 1) || lanes_pair_up(lanes, address, 2))) ++group_shift;
  const std::uint32_t group = lane_id() >> group_shift;
  const std::uint32_t group_lanes = lanes & (0xffffffffU >> (32 - (1U << group_shift))) << (group << group_shift);
  const std::uint32_t ideal = __popc(__ballot_sync(lanes, leads(group_lanes)));

  // Words that lie within 128 bytes of the first lane's are all in different banks.
  const std::uint32_t word = address >> word_shift;
  const std::uint32_t banks = 128 >> word_shift;
  const std::uint32_t first_word = __shfl_sync(lanes, word, first_lane(group_lanes));
  if (lanes_share_words && __all_sync(lanes, word - first_word < banks)) return {ideal, ideal};

  // The nth word that a group needs from a bank goes in the group's nth wavefront.
  const bool needs_turn = !lanes_share_words || leads(__match_any_sync(lanes, word) & group_lanes);
  const std::uint32_t queue =
      __match_any_sync(lanes, word & (banks - 1)) & group_lanes & __ballot_sync(lanes, needs_turn);
  const std::uint32_t turn = needs_turn ? __popc(queue & lanes_below()) : 0;
  return {static_cast<std::uint32_t>(__popc(distinct(lanes, turn * 32 + group))), ideal};
}

}  // namespace wg::probes
