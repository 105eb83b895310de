#include "core/analysis/request_cost.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace wg {
namespace {

constexpr std::uint32_t kRowBytes = kBanks * kBankBytes;

std::uint32_t divide_up(std::uint32_t a, std::uint32_t b) { return (a + b - 1) / b; }

std::uint32_t distinct_addresses(const Request& request) {
  std::set<std::uint64_t> seen;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (has_lane(request.mask, lane)) seen.insert(request.addresses[lane]);
  }
  return static_cast<std::uint32_t>(seen.size());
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

/// How many neighbouring lanes shared memory serves together.
std::uint32_t group_lanes(const Request& request) {
  if (request.bytes <= kBankBytes) return kWarpSize;
  const bool doubled = request.kind == SiteKind::Load && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
  return kRowBytes / request.bytes * (doubled ? 2 : 1);
}

std::uint32_t active_groups(const Request& request) {
  const std::uint32_t size = group_lanes(request);
  std::uint32_t groups = 0;
  for (std::uint32_t first = 0; first < kWarpSize; first += size) {
    groups += (request.mask >> first << (kWarpSize - size)) != 0 ? 1 : 0;
  }
  return request.compares_and_swaps ? 2 * groups : groups;
}

}  // namespace

Request machine_request(const Site& site, const WarpTrace& warp, const TraceEvent& event) {
  Request request{.space = event.space(), .kind = site.kind, .bytes = site.bytes, .merges_lanes = site.merges_lanes};
  request.compares_and_swaps = site.opcode.find(".cas.") != std::string::npos;
  request.addresses = addresses_of(warp, event);
  if (site.machine_bytes == 0) return request;
  request.bytes = site.machine_bytes;
  request.mask = event.mask();
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t excess = request.addresses[lane] % request.bytes;
    if (site.fused_across_turns && excess != 0) request.mask &= ~(1U << lane);
    request.addresses[lane] -= excess;
  }
  return request;
}

std::vector<Sector> sectors_of(const Request& request) {
  std::map<std::uint64_t, Sector> sectors;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(request.mask, lane)) continue;
    for (std::uint32_t i = 0; i < request.bytes; ++i) {
      std::uint64_t byte = request.addresses[lane] + i;
      if (request.space == Space::Local) byte = byte / kBankBytes * kRowBytes + lane * kBankBytes + byte % kBankBytes;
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
  // An aligned wide access takes neighbouring banks as one, so it is treated as one word of a wider bank.
  const std::uint32_t word_bytes = std::max(request.bytes, kBankBytes);
  const std::uint32_t size = group_lanes(request);
  const bool lanes_share_words = request.kind != SiteKind::Atomic || request.merges_lanes;
  std::vector<LaneMask> wavefronts;
  for (std::uint32_t first = 0; first < kWarpSize; first += size) {
    const std::size_t group_start = wavefronts.size();
    std::array<std::vector<std::uint64_t>, kBanks> queues;
    for (std::uint32_t lane = first; lane < first + size; ++lane) {
      if (!has_lane(request.mask, lane)) continue;
      const std::uint64_t word = request.addresses[lane] / word_bytes;
      auto& queue = queues[word % (kRowBytes / word_bytes)];
      const auto place = lanes_share_words ? std::ranges::find(queue, word) : queue.end();
      const std::size_t turn = group_start + static_cast<std::size_t>(place - queue.begin());
      if (place == queue.end()) queue.push_back(word);
      if (turn == wavefronts.size()) wavefronts.push_back(0);
      wavefronts[turn] |= 1U << lane;
    }
  }
  if (!request.compares_and_swaps) return wavefronts;
  std::vector<LaneMask> doubled;
  for (const LaneMask lanes : wavefronts) doubled.insert(doubled.end(), 2, lanes);
  return doubled;
}

Tally cost_of(const Request& request) {
  if (request.mask == 0) return {};
  const auto lanes = static_cast<std::uint32_t>(std::popcount(request.mask));
  switch (request.space) {
    case Space::Shared:
      return {1, lanes, wavefronts_of(request).size(), active_groups(request)};
    case Space::Constant:
      return {1, lanes, distinct_addresses(request), 1};
    case Space::Local:
      return {1, lanes, sectors_of(request).size(),
              divide_up(lanes * kBankBytes, kSectorBytes) * divide_up(request.bytes, kBankBytes)};
    default:
      return {1, lanes, sectors_of(request).size(),
              divide_up(distinct_addresses(request) * request.bytes, kSectorBytes)};
  }
}

}  // namespace wg
