#include "core/speed/stretch_runs.h"

#include <algorithm>

#include "core/analysis/costs/lane_copy.h"
#include "core/analysis/opcodes/opcode.h"

namespace wg {
namespace {

/// The lanes in each stretch, and along each way from one to another.
class LaneFlow {
 public:
  explicit LaneFlow(const KernelCode& code) : nodes_(code.stretches.size()) {
    for (std::size_t from = 0; from < nodes_.size(); ++from) {
      for (const std::optional<std::size_t> to : {code.stretches[from].next, code.stretches[from].target}) {
        if (!to) continue;
        nodes_[from].out.push_back(ways_.size());
        nodes_[*to].in.push_back(ways_.size());
        ways_.emplace_back();
      }
    }
  }

  void set(std::size_t stretch, double lanes) { nodes_[stretch].lanes = lanes; }
  void enter(double lanes) {
    nodes_.front().in.push_back(ways_.size());
    ways_.emplace_back(lanes);
  }
  [[nodiscard]] double lanes_in(std::size_t stretch) const { return nodes_[stretch].lanes.value_or(0); }

  void solve() {
    do {
      for (bool has_learnt = true; has_learnt;) {
        has_learnt = false;
        for (Node& node : nodes_) has_learnt = balance(node, node.in) || balance(node, node.out) || has_learnt;
      }
    } while (halve_one());
  }

 private:
  struct Node {
    std::optional<double> lanes;
    std::vector<std::size_t> in;
    std::vector<std::size_t> out;
  };

  bool balance(Node& node, const std::vector<std::size_t>& side) {
    double known = 0;
    std::vector<std::size_t> open;
    for (const std::size_t way : side) ways_[way] ? void(known += *ways_[way]) : open.push_back(way);
    if (!node.lanes && open.empty() && !side.empty()) {
      node.lanes = known;
      return true;
    }
    if (!node.lanes || open.empty() || (open.size() > 1 && *node.lanes > known)) return false;
    for (const std::size_t way : open) ways_[way] = std::max(0.0, *node.lanes - known);
    return true;
  }

  bool halve_one() {
    for (const Node& node : nodes_) {
      if (!node.lanes || node.out.empty() || ways_[node.out.front()]) continue;
      ways_[node.out.front()] = *node.lanes / 2;
      return true;
    }
    return false;
  }

  std::vector<Node> nodes_;
  std::vector<std::optional<double>> ways_;
};

/// With all the lanes that run it. A fused access has none, a tile has several, and a copy or a wait may leave lanes
/// out.
bool has_one_request_a_run(const Site& site) {
  if (!is_access(site.kind)) return site.kind != SiteKind::Wait;
  return site.machine_bytes != 0 && !site.fused_across_turns && !site.by_rows && !is_lane_copy(site) &&
         mnemonic_of(site) != Mnemonic::Wmma;
}

}  // namespace

std::vector<StretchRuns> runs_of(const KernelCode& code, const Kernel& kernel, const LaunchBegin& begin,
                                 const Counts& counts) {
  std::vector<StretchRuns> runs(code.stretches.size());
  if (runs.empty()) return runs;
  std::vector<Tally> tallies(kernel.sites.size());
  for (const SiteCount& count : counts.sites) tallies[count.site] += count.tally;
  const auto blocks = static_cast<double>(begin.grid.volume());
  const StretchRuns start{blocks * warps_in(begin.block), blocks * static_cast<double>(begin.block.volume())};
  LaneFlow flow(code);
  flow.enter(start.lanes);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const CodeInstruction& instruction : code.stretches[index].instructions) {
      if (!instruction.site) continue;
      const Site& site = kernel.sites[*instruction.site];
      if (!has_one_request_a_run(site)) continue;
      // A branch is counted whichever way it goes.
      if (instruction.is_guarded && site.kind != SiteKind::Branch) continue;
      const Tally& tally = tallies[*instruction.site];
      runs[index] = {static_cast<double>(tally.requests), static_cast<double>(tally.lanes), instruction.site};
      flow.set(index, runs[index].lanes);
      break;
    }
  }
  flow.solve();
  std::vector<StretchRuns> before(runs.size(), start);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index].site) {
      const StretchRuns& from = before[index];
      const double lanes = flow.lanes_in(index);
      const double share = from.lanes > 0 ? lanes / from.lanes : 0;
      const double splits = from.site ? static_cast<double>(tallies[*from.site].cost) : 0;
      // A warp that splits runs both sides.
      runs[index] = {share >= 1 || share == 0 ? share * from.warps
                                              : std::min({from.warps, lanes, share * (from.warps - splits) + splits}),
                     lanes, from.site};
    }
    StretchRuns leaving = runs[index];
    const Stretch& stretch = code.stretches[index];
    leaving.site = stretch.instructions.empty() ? std::nullopt : stretch.instructions.back().site;
    if (leaving.site && kernel.sites[*leaving.site].kind != SiteKind::Branch) leaving.site.reset();
    for (const std::optional<std::size_t> to : {stretch.next, stretch.target}) {
      if (to && leaving.lanes > 0) before[*to] = leaving;
    }
  }
  return runs;
}

}  // namespace wg
