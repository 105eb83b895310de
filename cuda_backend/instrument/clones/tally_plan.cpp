#include "cuda_backend/instrument/clones/tally_plan.h"

#include <algorithm>

#include "core/trace/operands.h"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/ptx/flow_graph.h"

namespace wg::instrument {
namespace {

/// More would push the kernel's own values out to memory.
constexpr std::size_t kAnchorRegisters = 8;
/// In a larger kernel the tally covers too little to repay the assembling of one more clone.
constexpr std::size_t kMaxSites = 256;

struct Candidate {
  std::uint32_t site = 0;
  const ptx::Instruction* instruction = nullptr;
  std::uint32_t loops = 0;  ///< Around it.
};

std::vector<Candidate> sites_by_depth(const ptx::Instance& kernel) {
  std::vector<std::uint32_t> depths(kernel.steps.size());
  for (const ptx::LoopRange loop : ptx::loop_ranges(*kernel.function)) {
    for (std::size_t index = loop.first; index <= loop.last; ++index) ++depths[index];
  }
  std::vector<Candidate> sites;
  for (const auto& [instruction, step] : kernel.steps) {
    if (step.site) sites.push_back({*step.site, instruction, depths[instruction->index]});
  }
  std::ranges::stable_sort(sites, std::greater(), &Candidate::loops);
  return sites;
}

/// Threads go on after others have given up. They may use what those left unwritten, so every access must be checked,
/// a barrier that waits for a number of threads would wait for ever, and a matrix needs its whole warp.
bool is_safe_after_giving_up(const Candidate& candidate, const Site& site, const QuickGroups& groups) {
  const ptx::Instruction& instruction = *candidate.instruction;
  if (site.kind == SiteKind::Barrier) return !instruction.effect<ptx::Arrive>()->count;
  if (instruction.effect<ptx::Matrix>() != nullptr || traced_words(site.kind) > 0) return false;
  return !is_access(site.kind) || groups.contains(candidate.site) || site.space == Space::Global ||
         site.space == Space::Shared;
}

bool can_be_tallied(const Candidate& candidate, const Site& site, const QuickGroups& groups) {
  if (!is_access(site.kind)) return is_quick_event(*candidate.instruction, site);
  const auto group = groups.find(candidate.site);
  if (group == groups.end() || group->second.leader != candidate.site || site.kind == SiteKind::Atomic) return false;
  return site.space == Space::Global ? site.machine_bytes == site.bytes : site.machine_bytes >= site.bytes;
}

std::size_t registers_of(const Anchor& anchor) { return anchor.space == Space::Global ? 2 : 1; }

/// The loads of one array share an anchor, since in an unrolled loop each is the next turn of the one before.
std::optional<std::size_t> anchor_for(const Site& site, const OriginPlan& origin, std::vector<Anchor>& anchors) {
  if (site.space == Space::Global && site.kind != SiteKind::Load) return std::nullopt;
  const Anchor wanted{.space = site.space, .bytes = site.machine_bytes, .parameter = origin.parameter};
  std::size_t registers = registers_of(wanted);
  for (std::size_t index = 0; index < anchors.size(); ++index) {
    const Anchor& anchor = anchors[index];
    if (site.space == Space::Global && anchor.space == Space::Global && anchor.parameter == wanted.parameter &&
        anchor.bytes == wanted.bytes) {
      return index;
    }
    registers += registers_of(anchor);
  }
  if (registers > kAnchorRegisters) return std::nullopt;
  anchors.push_back(wanted);
  return anchors.size() - 1;
}

}  // namespace

const TalliedSite* TallyPlan::find(std::uint32_t site) const {
  const auto found = sites.find(site);
  return found == sites.end() ? nullptr : &found->second;
}

std::uint32_t TallyPlan::row_of(std::uint32_t site) const {
  const TalliedSite* tallied = find(site);
  return tallied != nullptr ? tallied->row : probes::kTallyRows + site;
}

TallyPlan plan_tally(const ptx::KernelCode& code, std::span<const OriginPlan> origins, const QuickGroups& groups) {
  TallyPlan plan;
  // A thread that ended in another function would take its tally with it.
  if (code.instances.size() > 1 || code.sites.size() > kMaxSites) return {};
  std::uint32_t row = 0;
  for (const Candidate& candidate : sites_by_depth(code.instances.front())) {
    const Site& site = code.sites[candidate.site];
    if (!is_safe_after_giving_up(candidate, site, groups)) return {};
    const std::uint32_t rows = site.kind == SiteKind::Branch ? 2 : 1;
    if (row + rows > probes::kTallyRows || !can_be_tallied(candidate, site, groups)) continue;
    TalliedSite& tallied = plan.sites[candidate.site] = {.row = row};
    const std::uint32_t lane = 1U << row;
    if (site.kind == SiteKind::Branch) plan.divergences |= lane << 1;
    if (site.kind == SiteKind::Barrier) plan.barriers |= lane;
    if (site.kind == SiteKind::Exit) plan.exits |= lane;
    if (is_access(site.kind) && candidate.loops > 0)
      tallied.anchor = anchor_for(site, origins[candidate.site], plan.anchors);
    if (tallied.anchor) plan.anchors[*tallied.anchor].rows |= lane;
    row += rows;
  }
  return plan;
}

}  // namespace wg::instrument
