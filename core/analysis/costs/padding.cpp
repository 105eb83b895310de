#include "core/analysis/costs/padding.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/matrix/traced_tiles.h"

namespace wg {
namespace {

constexpr std::uint64_t kMaxExtraElements = 16;
/// Keeps the search within a frame; loops repeat their patterns long before this.
constexpr std::size_t kMaxRequests = 256;
constexpr std::size_t kLeastRequestsOfAWarp = 32;
/// A tile is often filled by hundreds of requests before the first that reads it.
constexpr std::uint32_t kLeastRequestsOfASite = 4;
constexpr std::uint64_t kWmmaStrideUnit = 16;

/// Empty if the padding would misalign a wide access.
std::optional<Tally> padded_cost(const Request& request, const Array& array, std::uint64_t row, std::uint64_t extra) {
  const Request padded = laid_out(request, array, [&](std::uint64_t offset) {
    return offset + offset / array.element_bytes / row * extra * array.element_bytes;
  });
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (has_lane(padded.mask, lane) && padded.addresses[lane] % padded.bytes != 0) return std::nullopt;
  }
  return cost_of(padded);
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

/// The lengths of rows to try. The first is the array's own, if that is to be trusted.
std::vector<std::uint64_t> rows_to_pad(const Array& array, const Site& site, const Request& request) {
  const std::uint64_t own = row_elements_of(array);
  std::vector<std::uint64_t> rows{own != 0 ? own : std::max(1U, kBanks * kBankBytes / array.element_bytes)};
  // wmma has one stride, so nothing else may be padded.
  if (const std::optional<std::uint64_t> bytes = wmma_stride_bytes(site, request.addresses))
    return {std::max<std::uint64_t>(*bytes / array.element_bytes, 1)};
  Request neighbours = request;
  if (request.by_rows) neighbours.mask &= (1U << kPhaseLanes) - 1;
  if (const std::uint64_t stride = least_distance(neighbours) / array.element_bytes;
      array.rank < 2 && stride != rows.front() && stride * array.element_bytes > kBanks * kBankBytes)
    rows.push_back(stride);
  return rows;
}

}  // namespace

ArrayRequests requests_to(const Array& array, const Kernel& kernel, std::span<const WarpTrace> warps) {
  ArrayRequests all{.array = &array, .is_of_one_warp = warps.size() == 1};
  all.may_be_laid_out_by_machine = std::ranges::any_of(kernel.sites, [](const Site& site) {
    return site.kind == SiteKind::BulkCopy || (site.kind == SiteKind::Matrix && site.opcode.starts_with("wgmma."));
  });
  std::vector<std::uint32_t> taken(kernel.sites.size());
  for (const WarpTrace& warp : warps) {
    const std::size_t most = all.requests.size() + std::max(kMaxRequests / warps.size(), kLeastRequestsOfAWarp);
    for (const TraceEvent& event : warp.events) {
      if (event.space() != Space::Shared || !is_access(kernel.sites[event.site()].kind)) continue;
      if (all.requests.size() >= most && taken[event.site()] >= kLeastRequestsOfASite) continue;
      if (warp.addresses[event.first_address()] - array.base >= array.bytes) continue;
      const Request request = machine_request(kernel.sites[event.site()], warp, event);
      if (request.mask == 0) continue;
      ++taken[event.site()];
      all.requests.push_back(request);
      all.cost += cost_of(request);
      all.is_used_by_wmma = all.is_used_by_wmma || moves_wmma_tile(kernel.sites[event.site()]);
    }
  }
  return all;
}

std::optional<Padding> find_padding(const ArrayRequests& all, const Site& site, const Request& request) {
  const Array& array = *all.array;
  if (array.element_bytes == 0 || all.may_be_laid_out_by_machine) return std::nullopt;
  const std::vector<std::uint64_t> rows = rows_to_pad(array, site, request);
  const std::uint64_t step = all.is_used_by_wmma ? kWmmaStrideUnit / std::gcd(kWmmaStrideUnit, array.element_bytes) : 1;
  const std::uint64_t wavefronts = cost_of(request).cost;
  std::optional<Padding> best;
  std::uint64_t best_total = all.cost.cost;
  for (const std::uint64_t row : rows) {
    for (std::uint64_t extra = step; extra <= kMaxExtraElements * step && (!best || best->conflicts_remain);
         extra += step) {
      const std::optional<Tally> own = padded_cost(request, array, row, extra);
      if (!own || own->cost >= wavefronts) continue;
      const std::optional<Tally> total = padded_cost(all.requests, array, row, extra);
      if (!total || total->cost >= best_total) continue;
      best_total = total->cost;
      best = Padding{row, extra, own->cost, row != rows.front() || moves_wmma_tile(site), total->cost > total->ideal};
    }
  }
  return best;
}

}  // namespace wg
