#include "core/analysis/races/skipped_barriers.h"

#include <algorithm>
#include <bit>

#include "core/analysis/races/block_checks.h"
#include "core/analysis/races/moments.h"

namespace wg {
namespace {

bool is_syncthreads(const SyncRules& rules, const TraceEvent& event) {
  const SyncRule& rule = rules[event.site()];
  return rule.kind == SiteKind::Barrier && rule.waits && rule.is_aligned &&
         event.detail() == BlockChecks::kBlockBarrier;
}

std::optional<SkippedBarrier> skipped_in(const Kernel& kernel, const SyncRules& rules, const BlockTrace& trace) {
  // Of the threads that have returned: how many have passed each number of barriers.
  std::map<std::uint32_t, std::uint32_t> returned;
  std::array<std::uint32_t, kWarpSize> passed{};
  const auto pass = [&](LaneMask lanes) {
    for (; lanes != 0; lanes &= lanes - 1) ++passed[std::countr_zero(lanes)];
  };
  for (const WarpTrace& warp : trace.warps) {
    passed = {};
    for (const TraceEvent& event : warp.events) {
      if (is_syncthreads(rules, event)) pass(event.mask());
      if (rules[event.site()].kind != SiteKind::Exit) continue;
      for (LaneMask lanes = event.mask(); lanes != 0; lanes &= lanes - 1) ++returned[passed[std::countr_zero(lanes)]];
    }
  }
  if (returned.empty()) return std::nullopt;
  const auto [fewest, absent] = *returned.begin();
  for (std::uint32_t warp = 0; warp < trace.warps.size(); ++warp) {
    passed = {};
    for (std::uint32_t index = 0; index < trace.warps[warp].events.size(); ++index) {
      const TraceEvent& event = trace.warps[warp].events[index];
      if (!is_syncthreads(rules, event)) continue;
      const std::uint32_t lane = std::countr_zero(event.mask());
      if (passed[lane] == fewest) return SkippedBarrier{moment_of(kernel, trace, {warp, index}, lane), absent};
      pass(event.mask());
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<SkippedBarrier> find_skipped_barrier(const Kernel& kernel, const Launch& launch) {
  if (std::ranges::count(kernel.sites, SiteKind::Barrier, &Site::kind) == 0) return std::nullopt;
  const SyncRules rules(kernel.sites);
  for (const auto& [block, trace] : launch.traces) {
    if (const std::optional<SkippedBarrier> skipped = skipped_in(kernel, rules, trace)) return skipped;
  }
  return std::nullopt;
}

}  // namespace wg
