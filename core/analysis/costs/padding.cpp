#include "core/analysis/costs/padding.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace wg {
namespace {

constexpr std::uint64_t kMaxExtraElements = 16;
/// Keeps the search within a frame; loops repeat their patterns long before this.
constexpr std::size_t kMaxRequests = 256;
constexpr std::size_t kLeastRequestsOfAWarp = 32;

/// Empty if the padding would misalign a wide access.
std::optional<Tally> padded_cost(Request request, const Array& array, std::uint64_t row, std::uint64_t extra) {
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    std::uint64_t& address = request.addresses[lane];
    if (!has_lane(request.mask, lane) || address - array.base >= array.bytes) continue;
    address += (address - array.base) / array.element_bytes / row * extra * array.element_bytes;
    if (address % request.bytes != 0) return std::nullopt;
  }
  return cost_of(request);
}

std::optional<Tally> padded_cost(const std::vector<Request>& requests, const Array& array, std::uint64_t row,
                                 std::uint64_t extra) {
  Tally sum;
  for (const Request& request : requests) {
    const std::optional<Tally> cost = padded_cost(request, array, row, extra);
    if (!cost) return std::nullopt;
    sum += *cost;
  }
  return sum;
}

/// The bytes that all distances between its lanes are multiples of.
std::uint64_t least_distance(const Request& request) {
  const std::uint64_t first = request.addresses[std::countr_zero(request.mask) % kWarpSize];
  std::uint64_t distance = 0;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t address = request.addresses[lane];
    if (has_lane(request.mask, lane))
      distance = std::gcd(distance, std::max(address, first) - std::min(address, first));
  }
  return distance;
}

}  // namespace

std::optional<Padding> find_padding(const Kernel& kernel, std::span<const WarpTrace> warps, const Request& request,
                                    const Array& array, std::uint64_t row_elements) {
  if (array.element_bytes == 0) return std::nullopt;
  std::vector<std::uint64_t> rows{row_elements != 0 ? row_elements
                                                    : std::max(1U, kBanks * kBankBytes / array.element_bytes)};
  if (const std::uint64_t stride = least_distance(request) / array.element_bytes;
      array.rank < 2 && stride != rows.front() && stride * array.element_bytes > kBanks * kBankBytes)
    rows.push_back(stride);
  std::vector<Request> requests;
  Tally unpadded;
  for (const WarpTrace& warp : warps) {
    const std::size_t most = requests.size() + std::max(kMaxRequests / warps.size(), kLeastRequestsOfAWarp);
    for (const TraceEvent& event : warp.events) {
      if (requests.size() == most) break;
      if (event.space() != Space::Shared) continue;
      const Request other = machine_request(kernel.sites[event.site()], warp, event);
      if (other.mask == 0 || other.addresses[std::countr_zero(other.mask)] - array.base >= array.bytes) continue;
      requests.push_back(other);
      unpadded += cost_of(other);
    }
  }
  const std::uint64_t wavefronts = cost_of(request).cost;
  std::optional<Padding> best;
  std::uint64_t best_total = unpadded.cost;
  for (const std::uint64_t row : rows) {
    for (std::uint64_t extra = 1; extra <= kMaxExtraElements && (!best || best->conflicts_remain); ++extra) {
      const std::optional<Tally> own = padded_cost(request, array, row, extra);
      if (!own || own->cost >= wavefronts) continue;
      const std::optional<Tally> total = padded_cost(requests, array, row, extra);
      if (!total || total->cost >= best_total) continue;
      best_total = total->cost;
      best = Padding{row, extra, own->cost, row != rows.front(), total->cost > total->ideal};
    }
  }
  return best;
}

}  // namespace wg
