#include "core/analysis/costs/request_cost.h"

#include <algorithm>
#include <bit>
#include <map>

#include "core/analysis/costs/lane_copy.h"
#include "core/analysis/divide_up.h"
#include "core/analysis/opcodes/opcode.h"

namespace wg {
namespace {

constexpr std::uint32_t kRowBytes = kBanks * kBankBytes;

/// How many different values `key` gives for the active lanes.
template <class Key>
std::uint32_t count_distinct(const Request& request, Key key) {
  LaneAddresses keys;
  auto* end = keys.data();
  for (LaneMask rest = request.mask; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    *end++ = key(request.addresses[lane], lane);
  }
  if (!std::is_sorted(keys.data(), end)) std::sort(keys.data(), end);
  return static_cast<std::uint32_t>(std::unique(keys.data(), end) - keys.data());
}

std::uint32_t distinct_addresses(const Request& request) {
  return count_distinct(request, [](std::uint64_t address, std::uint32_t) { return address; });
}

/// Where a lane's byte lies in its warp's area of local memory.
std::uint64_t interleaved(std::uint64_t address, std::uint32_t lane) {
  return address / kBankBytes * kRowBytes + lane * kBankBytes + address % kBankBytes;
}

bool lanes_pair_up(const Request& request, std::uint32_t distance) {
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const std::uint32_t partner = lane ^ distance;
    if (has_lane(request.mask, lane) && has_lane(request.mask, partner) &&
        request.addresses[lane] != request.addresses[partner]) {
      return false;
    }
  }
  return true;
}

std::uint32_t active_groups(const Request& request) {
  const std::uint32_t size = group_lanes(request);
  std::uint32_t groups = 0;
  for (std::uint32_t first = 0; first < kWarpSize; first += size) {
    groups += (request.mask >> first << (kWarpSize - size)) != 0 ? 1 : 0;
  }
  return request.compares_and_swaps ? 2 * groups : groups;
}

/// Calls `serve` with each active lane and its wavefront, and returns how many of those there are.
template <class Serve>
std::uint32_t assign_wavefronts(const Request& request, Serve serve) {
  // An aligned wide access takes neighbouring banks as one, so it is treated as one word of a wider bank.
  const std::uint32_t word_shift = std::countr_zero(std::max(request.bytes, kBankBytes));
  const std::uint32_t size = group_lanes(request);
  const bool lanes_share_words = request.kind != SiteKind::Atomic || request.merges_lanes;
  std::uint32_t wavefronts = 0;
  std::array<std::array<std::uint64_t, kWarpSize>, kBanks> queues;
  for (std::uint32_t first = 0; first < kWarpSize; first += size) {
    const std::uint32_t group_start = wavefronts;
    std::array<std::uint8_t, kBanks> lengths{};
    for (std::uint32_t lane = first; lane < first + size; ++lane) {
      if (!has_lane(request.mask, lane)) continue;
      const std::uint64_t word = request.addresses[lane] >> word_shift;
      const std::size_t bank = word & ((kRowBytes >> word_shift) - 1);
      std::uint32_t place = lanes_share_words ? 0 : lengths[bank];
      while (place < lengths[bank] && queues[bank][place] != word) ++place;
      if (place == lengths[bank]) queues[bank][lengths[bank]++] = word;
      wavefronts = std::max(wavefronts, group_start + place + 1);
      serve(lane, group_start + place);
    }
  }
  return wavefronts;
}

}  // namespace

Request machine_request(const Site& site, const WarpTrace& warp, const TraceEvent& event) {
  Request request = machine_request(site, event.space(), event.mask(), addresses_of(warp, event));
  if (const std::optional<LaneCopy> copy = lane_copy_of(site, warp, event))
    request.copy = std::make_shared<LaneCopy>(*copy);
  return request;
}

Request machine_request(const Site& site, Space space, LaneMask mask, const LaneAddresses& addresses) {
  Request request{.space = space, .kind = site.kind, .bytes = site.bytes, .merges_lanes = site.merges_lanes};
  request.compares_and_swaps = compares_and_swaps(site);
  request.by_rows = site.by_rows;
  request.addresses = addresses;
  if (site.machine_bytes == 0) return request;
  request.bytes = site.machine_bytes;
  request.mask = mask;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t excess = request.addresses[lane] & (request.bytes - 1);
    if (site.fused_across_turns && excess != 0) request.mask &= ~(1U << lane);
    request.addresses[lane] -= excess;
  }
  return request;
}

std::uint32_t group_lanes(const Request& request) {
  if (request.bytes <= kBankBytes) return kWarpSize;
  const bool doubled =
      request.kind == SiteKind::Load && !request.by_rows && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
  return kRowBytes / request.bytes * (doubled ? 2 : 1);
}

std::vector<Sector> sectors_of(const Request& request) {
  std::map<std::uint64_t, Sector> sectors;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(request.mask, lane)) continue;
    for (std::uint32_t i = 0; i < request.bytes; ++i) {
      std::uint64_t byte = request.addresses[lane] + i;
      if (request.space == Space::Local) byte = interleaved(byte, lane);
      Sector& sector = sectors[byte / kSectorBytes];
      sector.address = byte - byte % kSectorBytes;
      sector.used_bytes |= 1U << (byte % kSectorBytes);
      sector.lanes |= 1U << lane;
    }
  }
  std::vector<Sector> result;
  result.reserve(sectors.size());
  for (const auto& [index, sector] : sectors) result.push_back(sector);
  return result;
}

std::vector<LaneMask> wavefronts_of(const Request& request) {
  if (request.copy) return wavefronts_of(*request.copy);
  std::vector<LaneMask> wavefronts(kWarpSize);
  wavefronts.resize(
      assign_wavefronts(request, [&](std::uint32_t lane, std::uint32_t turn) { wavefronts[turn] |= 1U << lane; }));
  if (!request.compares_and_swaps) return wavefronts;
  std::vector<LaneMask> doubled;
  for (const LaneMask lanes : wavefronts) doubled.insert(doubled.end(), 2, lanes);
  return doubled;
}

Tally cost_of(const Request& request) {
  if (request.mask == 0) return {};
  if (request.copy) return request.kind == SiteKind::Load ? load_cost(*request.copy) : store_cost(*request.copy);
  const auto lanes = static_cast<std::uint32_t>(std::popcount(request.mask));
  switch (request.space) {
    case Space::Shared:
    case Space::Cluster: {
      const std::uint32_t wavefronts = assign_wavefronts(request, [](std::uint32_t, std::uint32_t) {});
      return {1, lanes, request.compares_and_swaps ? 2 * wavefronts : wavefronts, active_groups(request)};
    }
    case Space::Constant:
      return {1, lanes, distinct_addresses(request), 1};
    case Space::Local: {
      // Each further word of a wide access repeats the sectors of the first, one row on.
      const std::uint32_t words = divide_up(request.bytes, kBankBytes);
      const auto sector = [](std::uint64_t address, std::uint32_t lane) {
        return interleaved(address, lane) / kSectorBytes;
      };
      return {1, lanes, count_distinct(request, sector) * words, divide_up(lanes * kBankBytes, kSectorBytes) * words};
    }
    default:
      return {1, lanes,
              count_distinct(request, [](std::uint64_t address, std::uint32_t) { return address / kSectorBytes; }),
              divide_up(distinct_addresses(request) * request.bytes, kSectorBytes)};
  }
}

}  // namespace wg
