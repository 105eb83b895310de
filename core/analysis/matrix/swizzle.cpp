#include "core/analysis/matrix/swizzle.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/analysis/arrays/elements.h"
#include "core/trace/tensor_map.h"

namespace wg {
namespace {

constexpr std::uint32_t kAllBanksBytes = kBanks * kBankBytes;
constexpr std::uint64_t kLongestSwizzledLine = 4096;
constexpr std::uint32_t kSpacedLanes = 8;

/// The simplest first: those by the array's own rows, with the smallest pieces that split no access, and the fewest.
std::vector<Swizzle> swizzles_for(const ArrayRequests& all) {
  const Array& array = *all.array;
  std::vector<Swizzle> swizzles;
  if (all.is_used_by_wmma || array.element_bytes == 0 || !std::has_single_bit(array.element_bytes)) return swizzles;
  std::uint32_t least = std::max(kBankBytes, array.element_bytes);
  for (const Request& request : all.requests) least = std::max(least, request.bytes);
  std::vector<std::uint64_t> lines;
  if (row_elements_of(array) != 0) lines.push_back(row_elements_of(array) * array.element_bytes);
  for (std::uint64_t line = 2 * std::uint64_t{least}; line <= kLongestSwizzledLine; line *= 2) lines.push_back(line);
  for (const std::uint64_t line : lines) {
    for (std::uint32_t piece = least; piece < kAllBanksBytes; piece *= 2) {
      for (Swizzle swizzle{piece, 2, line}; swizzle.span_bytes() <= kAllBanksBytes; swizzle.pieces *= 2) {
        const bool fits = line % swizzle.span_bytes() == 0 && array.bytes % swizzle.span_bytes() == 0;
        if (fits && (!all.may_be_laid_out_by_machine || swizzle == machine_swizzle(swizzle.span_bytes())))
          swizzles.push_back(swizzle);
      }
    }
  }
  return swizzles;
}

struct Spacing {
  std::size_t groups = 0;  ///< Of kSpacedLanes active neighbours.
  std::size_t even = 0;

  void add(const Request& request) {
    constexpr LaneMask kGroup = (1U << kSpacedLanes) - 1;
    for (std::uint32_t first = 0; first < kWarpSize; first += kSpacedLanes) {
      if ((request.mask >> first & kGroup) != kGroup) continue;
      const std::span lanes = std::span(request.addresses).subspan(first, kSpacedLanes);
      const auto is_uneven = [&](std::uint64_t one, std::uint64_t next) { return next - one != lanes[1] - lanes[0]; };
      ++groups;
      even += std::ranges::adjacent_find(lanes, is_uneven) == lanes.end() ? 1 : 0;
    }
  }
};

}  // namespace

Request Swizzle::moved(const Request& request, const Array& array) const {
  return laid_out(request, array, [this](std::uint64_t offset) { return moved(offset); });
}

Swizzle machine_swizzle(std::uint32_t bytes) {
  return {kSwizzlePieceBytes, bytes / kSwizzlePieceBytes, kAllBanksBytes};
}

std::optional<SwizzleAdvice> find_swizzle(const ArrayRequests& all, const Request& request) {
  const std::uint64_t wavefronts = cost_of(request).cost;
  std::optional<SwizzleAdvice> best;
  std::uint64_t best_total = all.cost.cost;
  for (const Swizzle& swizzle : swizzles_for(all)) {
    const std::uint64_t own = cost_of(swizzle.moved(request, *all.array)).cost;
    if (own >= wavefronts || (best && own > best->wavefronts)) continue;
    Tally total;
    for (const Request& other : all.requests) total += cost_of(swizzle.moved(other, *all.array));
    if (total.cost >= best_total) continue;
    best_total = total.cost;
    best = SwizzleAdvice{swizzle, own, total.cost > total.ideal};
    if (!best->conflicts_remain) break;
  }
  return best;
}

std::optional<Swizzle> swizzle_in(const ArrayRequests& all) {
  Spacing most;
  for (const Request& request : all.requests) most.add(request);
  std::optional<Swizzle> best;
  for (const Swizzle& swizzle : swizzles_for(all)) {
    if (most.even == most.groups) break;
    Spacing undone;
    for (const Request& request : all.requests) undone.add(swizzle.moved(request, *all.array));
    if (undone.even <= most.even) continue;
    most = undone;
    best = swizzle;
  }
  return 2 * most.even >= most.groups ? best : std::nullopt;
}

}  // namespace wg
