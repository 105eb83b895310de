#include "cuda_backend/engine/launch/spill_counts.h"

#include <algorithm>

#include "core/analysis/costs/request_cost.h"
#include "core/analysis/divide_up.h"

namespace wg::engine {

void add_spill_counts(Counts& counts, const KernelPlan& plan, const LaunchShape& shape) {
  if (plan.spills.empty()) return;
  std::vector<Tally> tallies(plan.kernel->sites.size());
  for (const SiteCount& count : counts.sites) tallies[count.site] += count.tally;
  const Tally started{counts.blocks_started * warps_in(shape.block), counts.blocks_started * shape.block.volume()};
  for (const SpillPlan& spill : plan.spills) {
    const Tally& runs = spill.follows() < 0 ? started : tallies[spill.follows()];
    const std::uint64_t requests = runs.requests / spill.turns() * spill.instructions();
    const std::uint64_t lanes = runs.lanes / spill.turns() * spill.instructions();
    if (requests == 0) continue;
    // All lanes use one offset, so their words lie side by side.
    const std::uint64_t sectors = std::max(requests, divide_up(lanes * kBankBytes, std::uint64_t{kSectorBytes})) *
                                  divide_up(plan.kernel->sites[spill.site()].bytes, kBankBytes);
    counts.sites.push_back({.site = spill.site(), .space = Space::Local, .tally = {requests, lanes, sectors, sectors}});
  }
}

}  // namespace wg::engine
