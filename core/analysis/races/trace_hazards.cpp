#include "core/analysis/races/trace_hazards.h"

#include <algorithm>
#include <map>

#include "core/analysis/races/trace_walk.h"

namespace wg {

TraceHazards find_hazards(const SyncRules& rules, Dim3 grid, Dim3 block, Dim3 cluster,
                          std::span<const BlockTrace> traces) {
  const Clusters clusters(grid, cluster);
  // In the order of the traces: each cluster's first block, and its traces by rank.
  std::vector<std::pair<std::uint64_t, std::vector<const BlockTrace*>>> traced;
  std::map<std::uint64_t, std::size_t> places;
  for (const BlockTrace& trace : traces) {
    const auto [place, is_new] = places.try_emplace(clusters.beside(trace.block, 0), traced.size());
    if (is_new) traced.emplace_back(place->first, clusters.blocks_in_each());
    traced[place->second].second[clusters.rank_of(trace.block)] = &trace;
  }
  const bool has_all = traced.size() * clusters.blocks_in_each() == grid.volume();
  GlobalHistory global(rules, has_all ? GridOrder::Blocks::Unordered : GridOrder::Blocks::Sampled, clusters);

  // A block may come before any other, so all releases must be known before any access is judged against another
  // block's. In global memory that is done at the end. In a cluster's shared memory, it takes a walk for the purpose.
  if (clusters.blocks_in_each() > 1 && rules.has_fences()) {
    for (const auto& [first, by_rank] : traced) {
      Hazards unsure;
      if (!TraceWalk(rules, global.order(), block, first, by_rank).run(unsure))
        global.order().release_everything(first);
    }
  }
  TraceHazards found;
  std::vector<GlobalLog> logs;
  for (const auto& [first, by_rank] : traced) {
    TraceWalk walk(rules, global.order(), block, first, by_rank);
    if (!walk.run(found.hazards)) {
      for (const BlockTrace* trace : by_rank) {
        if (trace != nullptr) found.cut_blocks.push_back(trace->block);
      }
      if (rules.has_fences()) global.order().release_everything(first);
    } else if (first == 0) {
      found.loose_ends = walk.first_checks().loose_ends();
    }
    logs.push_back(std::move(walk.first_checks().log()));
  }
  for (GlobalLog& log : logs) global.take(log, found.hazards);
  return found;
}

}  // namespace wg
