// The rules of core/analysis/costs/request_cost.h, worked out by a warp for its own request. Every lane of `lanes`
// calls these together, and all get the same answer.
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

/// The lanes with the same key, which is below 32 and a multiple of `step`. A match takes a turn for each distinct key;
/// this takes one for each bit.
__device__ __forceinline__ std::uint32_t alike(std::uint32_t lanes, std::uint32_t key, std::uint32_t step = 1) {
  std::uint32_t peers = lanes;
#pragma unroll
  for (std::uint32_t bit = 1; bit < 32; bit *= 2) {
    if (bit < step) continue;
    const std::uint32_t set = __ballot_sync(lanes, (key & bit) != 0);
    peers &= (key & bit) != 0 ? set : ~set;
  }
  return peers;
}

/// The nearest of `lanes` below this one. For the first of them it is any lane.
__device__ __forceinline__ std::uint32_t lane_before(std::uint32_t lanes) { return 31 - __clz(lanes & lanes_below()); }

struct GlobalRequest {
  Cost cost;
  std::uint32_t sector_leaders;  ///< One lane for each sector.
  std::uint32_t previous;        ///< The low half of the address of the lane before.
  bool rises;                    ///< No lane's address is below that of the lane before.
};

/// Addresses that lie within 4 GiB of each other may be given by their low halves.
template <class Address>
__device__ __forceinline__ GlobalRequest global_request(std::uint32_t lanes, Address address, std::uint32_t bytes) {
  // Most requests rise. Then a look at the neighbour finds the repeats, which is much faster than a match.
  const Address previous = __shfl_sync(lanes, address, lane_before(lanes));
  GlobalRequest request;
  request.previous = static_cast<std::uint32_t>(previous);
  request.rises = __all_sync(lanes, leads(lanes) | (previous <= address));
  std::uint32_t address_leaders;
  if (request.rises) {
    address_leaders = __ballot_sync(lanes, leads(lanes) || previous != address);
    request.sector_leaders = __ballot_sync(lanes, leads(lanes) || (previous ^ address) >= 32);
  } else {
    const std::uint32_t sector_peers = __match_any_sync(lanes, address / 32);
    request.sector_leaders = __ballot_sync(lanes, leads(sector_peers));
    address_leaders = __ballot_sync(lanes, leads(sector_peers & alike(lanes, address % 32, bytes)));
  }
  request.cost = {static_cast<std::uint32_t>(__popc(request.sector_leaders)),
                  (__popc(address_leaders) * bytes + 31) / 32};
  return request;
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
  const std::uint32_t group = bytes <= 4 ? 0 : lane_id() >> group_shift;
  const std::uint32_t group_lanes = lanes & (0xffffffffU >> (32 - (1U << group_shift))) << (group << group_shift);
  const std::uint32_t ideal = bytes <= 4 ? 1 : __popc(__ballot_sync(lanes, leads(group_lanes)));

  // Words that lie within 128 bytes of the first lane's are all in different banks.
  const std::uint32_t word = address >> word_shift;
  const std::uint32_t banks = 128 >> word_shift;
  const std::uint32_t first_word = __shfl_sync(lanes, word, first_lane(group_lanes));
  if (lanes_share_words && __all_sync(lanes, word - first_word < banks)) return {ideal, ideal};

  // The nth word that a group needs from a bank goes in the group's nth wavefront.
  const std::uint32_t bank_peers = alike(lanes, word & (banks - 1)) & group_lanes;
  const std::uint32_t before = __shfl_sync(lanes, word, lane_before(bank_peers));
  bool needs_turn = !lanes_share_words || leads(bank_peers) || before != word;
  if (lanes_share_words && __any_sync(lanes, !leads(bank_peers) & (before > word)))
    needs_turn = leads(__match_any_sync(lanes, word) & group_lanes);
  const std::uint32_t queue = bank_peers & __ballot_sync(lanes, needs_turn);
  const std::uint32_t turn = needs_turn ? __popc(queue & lanes_below()) : 0;
  if (!__any_sync(lanes, turn != 0)) return {ideal, ideal};
  return {static_cast<std::uint32_t>(__popc(__ballot_sync(lanes, leads(alike(lanes, turn) & group_lanes)))), ideal};
}

}  // namespace wg::probes
