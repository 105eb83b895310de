#include "core/analysis/costs/shapes.h"

#include <algorithm>
#include <set>

#include "core/analysis/races/moments.h"

namespace wg {
namespace {

/// However alike the samples of one time are, two runs of it differ by this much.
constexpr double kNoiseShare = 0.02;
constexpr double kNoiseUs = 0.3;

std::uint32_t covering(std::uint32_t blocks, std::uint32_t threads, std::uint32_t new_threads) {
  if (new_threads == 0) return 0;
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>((std::uint64_t{blocks} * threads + new_threads - 1) / new_threads, UINT32_MAX));
}

/// Of the arrays that it only reads; failing those, of all that it touches. An output often has a part for each block.
std::uint64_t input_bytes(const Launch& launch) {
  std::uint64_t only_read = 0;
  std::uint64_t touched = 0;
  for (const ArrayTraffic& traffic : launch.counts->traffic) {
    const std::uint64_t bytes = launch.arrays[traffic.array].bytes;
    if (traffic.load_sectors + traffic.store_sectors > 0) touched += bytes;
    if (traffic.load_sectors > 0 && traffic.store_sectors == 0) only_read += bytes;
  }
  return only_read != 0 ? only_read : touched;
}

}  // namespace

Dim3 covering_grid(const LaunchBegin& launch, Dim3 block) {
  return {covering(launch.grid.x, launch.block.x, block.x), covering(launch.grid.y, launch.block.y, block.y),
          covering(launch.grid.z, launch.block.z, block.z)};
}

std::uint32_t scaled_shared_bytes(const LaunchBegin& launch, Dim3 block) {
  const std::uint64_t threads = launch.block.volume();
  if (threads == 0 || launch.dynamic_shared_bytes % threads != 0) return launch.dynamic_shared_bytes;
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(launch.dynamic_shared_bytes / threads * block.volume(), UINT32_MAX));
}

std::vector<Dim3> sweep_blocks(const LaunchBegin& launch) {
  std::vector<Dim3> blocks;
  const std::uint32_t z = std::max(launch.block.z, 1U);
  if (is_one_dimensional(launch)) {
    for (std::uint32_t x = kWarpSize; x <= kMostBlockThreads / z; x += kWarpSize) blocks.push_back({x, 1, z});
  } else {
    for (std::uint32_t x = 2; x <= 256; x *= 2) {
      for (std::uint32_t y = 1; y <= 32 && x * y <= kMostBlockThreads / z; y *= 2) {
        if (x * y * z >= kWarpSize) blocks.push_back({x, y, z});
      }
    }
  }
  if (std::ranges::count(blocks, launch.block) == 0) blocks.push_back(launch.block);
  std::ranges::sort(blocks, {}, [](Dim3 block) { return std::pair(block.volume(), block.x); });
  return blocks;
}

bool is_slower(const Timing& time, const Timing& other) {
  return time.min_us > other.max_us && time.median_us > other.median_us * (1 + kNoiseShare) + kNoiseUs;
}

bool proves_nothing(const Launch& trial) {
  if (!trial.begin.trial || is_constant_trial(trial) || !trial.counts) return false;
  // Traffic is known for the first few arrays only, so their loads must account for every sector.
  std::uint64_t loaded = 0;
  for (const ArrayTraffic& traffic : trial.counts->traffic) {
    if (traffic.store_sectors > 0) return false;
    loaded += traffic.load_sectors;
  }
  std::uint64_t all = 0;
  for (const SiteCount& count : trial.counts->sites) all += count.space == Space::Global ? count.tally.cost : 0;
  return loaded >= all;
}

bool differ_in_size(std::span<const Launch* const> trials) {
  std::set<std::uint64_t> sizes;
  for (const Launch* trial : trials) {
    if (is_right(*trial) && is_constant_trial(*trial) && trial->counts) sizes.insert(input_bytes(*trial));
  }
  return sizes.size() > 1;
}

bool is_right(const Launch& trial) {
  return trial.verdict && trial.verdict->result <= Result::Reordered && first_error(trial) == nullptr &&
         !proves_nothing(trial);
}

std::vector<const Launch*> fastest_correct(std::span<const Launch* const> trials) {
  std::vector<const Launch*> correct;
  std::ranges::copy_if(trials, std::back_inserter(correct),
                       [](const Launch* trial) { return trial->timing && is_right(*trial); });
  if (correct.empty() || differ_in_size(trials)) return {};
  std::ranges::stable_sort(correct, {}, [](const Launch* trial) { return trial->timing->median_us; });
  const Timing best = *correct.front()->timing;
  std::erase_if(correct, [&](const Launch* trial) { return is_slower(*trial->timing, best); });
  return correct;
}

}  // namespace wg
