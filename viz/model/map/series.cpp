#include "viz/model/map/series.h"

#include <algorithm>

namespace wg::viz {
namespace {

constexpr int kLongestRepeat = 8;

}  // namespace

std::optional<std::uint32_t> next_repeat(const Recording& recording, std::uint32_t launch, int direction) {
  const auto& launches = recording.launches();
  const LaunchBegin& own = launches[launch - 1].begin;
  for (int apart = 1; apart <= kLongestRepeat; ++apart) {
    const std::uint32_t number = launch + apart * direction;
    if (number < 1 || number > launches.size()) break;
    const LaunchBegin& other = launches[number - 1].begin;
    if (other.kernel == own.kernel && other.grid == own.grid && other.block == own.block) return number;
  }
  return std::nullopt;
}

std::vector<std::uint32_t> series_of(const Recording& recording, std::uint32_t launch) {
  std::vector<std::uint32_t> series{launch};
  while (const auto earlier = next_repeat(recording, series.back(), -1)) series.push_back(*earlier);
  std::ranges::reverse(series);
  while (const auto later = next_repeat(recording, series.back(), 1)) series.push_back(*later);
  return series;
}

}  // namespace wg::viz
