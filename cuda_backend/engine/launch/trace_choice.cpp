#include "cuda_backend/engine/launch/trace_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/analysis/arrays/kept_cells.h"
#include "core/trace/clusters.h"

namespace wg::engine {
namespace {

constexpr std::size_t kMaxUnusualBlocks = 9;

bool may_be_traced_whole(const LaunchReporter& reporter, const LaunchShape& shape) {
  return reporter.settings().keep_arrays && !reporter.only_traces() &&
         shape.grid.volume() <= kMostWholeThreads / shape.block.volume();
}

bool is_traced_whole(const LaunchReporter& reporter, const LaunchShape& shape, std::uint32_t earlier_launches) {
  if (!may_be_traced_whole(reporter, shape)) return false;
  return reporter.is_trial() || earlier_launches == 0 ||
         (earlier_launches < kWholeLaunchesPerKernel && reporter.has_room_to_spare());
}

}  // namespace

std::vector<std::uint64_t> unusual_blocks(const BarrierPatterns& patterns) {
  std::vector<BarrierPattern> ranked;
  ranked.reserve(patterns.size());
  for (const auto& [signature, pattern] : patterns) ranked.push_back(pattern);
  std::ranges::sort(ranked);
  std::vector<std::uint64_t> unusual;
  for (std::size_t i = 0; i + 1 < ranked.size(); ++i) unusual.push_back(ranked[i].first_block);
  return unusual;
}

std::vector<std::uint64_t> blocks_to_trace(const LaunchReporter& reporter, const LaunchShape& shape,
                                           std::uint32_t earlier_launches, std::span<const std::uint64_t> faulty,
                                           std::span<const std::uint64_t> unusual) {
  std::vector<std::uint64_t> blocks;
  if (!reporter.has_room()) return blocks;
  const Dim3 grid = shape.grid;
  if (is_traced_whole(reporter, shape, earlier_launches)) {
    blocks.resize(grid.volume());
    std::iota(blocks.begin(), blocks.end(), 0);
    return blocks;
  }
  const Clusters clusters(grid, shape.cluster);
  if (reporter.is_trial()) {
    blocks = {0};
    if (!faulty.empty() && faulty.front() != 0) blocks.push_back(faulty.front());
    return clusters.completed(blocks);
  }
  if (!reporter.only_traces() && (earlier_launches < kCheckedLaunchesPerKernel || !faulty.empty())) {
    blocks.assign(faulty.begin(), faulty.end());
    blocks.insert(blocks.end(), unusual.begin(), unusual.end());
    blocks.resize(std::min(blocks.size(), kMaxUnusualBlocks));
    blocks.insert(blocks.end(), {0, grid.index_of({grid.x / 2, grid.y / 2, grid.z / 2}), grid.volume() - 1});
  }
  for (const Dim3 wanted : reporter.settings().trace_blocks) {
    if (wanted.x < grid.x && wanted.y < grid.y && wanted.z < grid.z) blocks.push_back(grid.index_of(wanted));
  }
  return clusters.completed(blocks);
}

void explain_no_traces(LaunchReporter& reporter, const LaunchShape& shape) {
  if (reporter.only_traces() || reporter.is_trial()) return;
  std::string text =
      fmt::format("Only the first {} launches of a kernel are traced unasked.", kCheckedLaunchesPerKernel);
  if (!reporter.has_room()) {
    text = fmt::format(
        "Schedules and traces have reached their limit of {} MiB for one run, so this launch keeps its totals only.",
        DetailBudget::kBytes >> 20);
  } else if (may_be_traced_whole(reporter, shape)) {
    text = fmt::format("Only a kernel's first {} small launches are traced unasked, or as many as fit in {} MiB.",
                       kWholeLaunchesPerKernel, DetailBudget::kBytes / 2 >> 20);
  }
  reporter.notice(NoticeKind::Limited, text);
}

}  // namespace wg::engine
