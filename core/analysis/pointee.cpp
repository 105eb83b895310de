#include "core/analysis/pointee.h"

#include <algorithm>
#include <array>

#include "core/analysis/arrays/elements.h"

namespace wg {
namespace {

/// Shared and local memory each have a window among the generic addresses, which starts at a multiple of this.
constexpr std::uint64_t kWindowStep = std::uint64_t{1} << 24;
/// How far outside even a small array a pointer is still taken to be that array's.
constexpr std::uint64_t kLeastReachBytes = 4096;

/// The one that it has run past the end of, unless it is much nearer to the start of the next.
std::optional<std::size_t> array_near(std::span<const Array> arrays, Space space, std::uint64_t address) {
  constexpr std::uint64_t kRarityOfUnderruns = 8;
  std::optional<std::size_t> nearest;
  std::uint64_t least = UINT64_MAX;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    if (array.space != space || array.bytes == 0 || has_parts(arrays, index)) continue;
    const bool is_before = address < array.base;
    const std::uint64_t gap = is_before ? array.base - address : address - array.base - array.bytes;
    const std::uint64_t distance = is_before ? gap * kRarityOfUnderruns : gap;
    if (gap > std::max(array.bytes, kLeastReachBytes) || distance >= least) continue;
    nearest = index;
    least = distance;
  }
  return nearest;
}

}  // namespace

std::optional<Pointee> pointee_of(std::span<const Array> arrays, std::uint64_t bits) {
  if (bits == 0) return std::nullopt;
  for (const auto find : {array_at, array_near}) {
    for (const Space space : {Space::Global, Space::Constant}) {
      if (const std::optional<std::size_t> array = find(arrays, space, bits)) return Pointee{*array, bits};
    }
  }
  // A GPU's local addresses lie far above its shared ones. On the CPU engine both start low, and local memory has the
  // odd one of two windows of 2^32 bytes.
  const bool is_odd = (bits >> 32 & 1) != 0;
  const std::uint64_t address = bits % kWindowStep;
  for (const auto find : {array_at, array_near}) {
    for (const Space space :
         is_odd ? std::array{Space::Local, Space::Shared} : std::array{Space::Shared, Space::Local}) {
      if (const std::optional<std::size_t> array = find(arrays, space, address)) return Pointee{*array, address};
    }
  }
  return std::nullopt;
}

}  // namespace wg
