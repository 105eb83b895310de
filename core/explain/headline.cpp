#include "core/explain/headline.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/costs/guards.h"
#include "core/explain/wording.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

std::string waste_text(const CostRow& row) {
  const std::string ratio = short_number(cost_ratio(row.tally));
  if (has_banks(row.space)) return fmt::format("{}-way conflict", ratio);
  if (row.space == Space::Constant) return fmt::format("{}× constant reads", ratio);
  if (row.space == Space::Local) return fmt::format("{}× local sectors", ratio);
  return fmt::format("{}× {} sectors", ratio, traits_of(row.kind).name);
}

}  // namespace

std::vector<CostRow> cost_rows(const Totals& totals) {
  std::vector<CostRow> rows{{"Global loads", Space::Global, SiteKind::Load, totals.global_load},
                            {"Global stores", Space::Global, SiteKind::Store, totals.global_store},
                            {"Global atomics", Space::Global, SiteKind::Atomic, totals.global_atomic},
                            {"Shared loads", Space::Shared, SiteKind::Load, totals.shared_load},
                            {"Shared stores", Space::Shared, SiteKind::Store, totals.shared_store},
                            {"Shared atomics", Space::Shared, SiteKind::Atomic, totals.shared_atomic},
                            {"Local loads", Space::Local, SiteKind::Load, totals.local_load},
                            {"Local stores", Space::Local, SiteKind::Store, totals.local_store},
                            {"Constant loads", Space::Constant, SiteKind::Load, totals.constant_load},
                            {"Other blocks' shared", Space::Cluster, SiteKind::Load, totals.cluster_shared},
                            {"Bulk copies", Space::None, SiteKind::BulkCopy, totals.bulk_copy},
                            {"Matrix instructions", Space::None, SiteKind::Matrix, totals.matrix},
                            {"Textures, surfaces", Space::None, SiteKind::Texel, totals.texel}};
  std::erase_if(rows, [](const CostRow& row) { return row.tally.requests == 0; });
  return rows;
}

std::string_view CostRow::unit() const {
  if (!has_cost()) return "request";
  return kind == SiteKind::BulkCopy ? "byte" : cost_unit(space);
}

Totals spills_of(const Kernel& kernel, const Counts& counts, std::optional<SourceLine> line) {
  Totals spills;
  for (const SiteCount& count : counts.sites) {
    const Site& site = kernel.sites[count.site];
    if (site.is_spill && (!line || line == SourceLine{site.file, site.line}))
      spills.add(site.kind, count.space, count.tally);
  }
  return spills;
}

double cost_ratio(const Tally& tally) {
  return tally.ideal == 0 ? 1 : static_cast<double>(tally.cost) / static_cast<double>(tally.ideal);
}

bool is_wasteful(const Tally& tally) { return cost_ratio(tally) >= 1.05; }

std::string finding_title(const Finding& finding) {
  if (finding.kind == FindingKind::ApiError) return "failed call";
  std::string title = finding.kind.name();
  std::ranges::replace(title, '_', ' ');
  return title;
}

Headline headline_of(const Kernel& kernel, const Launch& launch) {
  const auto gravest = std::ranges::max_element(launch.findings, {}, &Finding::severity);
  if (gravest != launch.findings.end())
    return {finding_title(*gravest), gravest->severity == Severity::Error ? Tone::Error : Tone::Waste};
  if (!launch.counts) return {launch.ended || !launch.notices.empty() ? "not counted" : "starting"};
  if (!launch.counts->complete) return {"counts so far"};

  const Totals totals = totals_of(kernel, *launch.counts);
  std::vector<CostRow> rows = cost_rows(totals);
  std::erase_if(rows, [](const CostRow& row) { return !is_wasteful(row.tally); });
  const auto worst = std::ranges::max_element(rows, {}, [](const CostRow& row) { return cost_ratio(row.tally); });
  if (worst != rows.end()) return {waste_text(*worst), Tone::Waste};
  if (!kernel.debug && spills_of(kernel, *launch.counts).local_load.requests > 0)
    return {"register spills", Tone::Waste};
  // Stores alone are the arguments of printf.
  if (totals.local_load.requests > 0) return {"uses local memory", Tone::Waste};
  // A boundary check, or one lane finishing up, splits a warp once in almost any kernel; that is not its story.
  const std::uint64_t warps = launch.begin.grid.volume() * warps_in(launch.begin.block);
  const std::uint64_t splits = totals.branch.cost - (totals.branch.cost < warps ? 0 : Guards(kernel, launch).splits());
  if (splits > warps) return {"divergent branches", Tone::Waste};
  const std::uint64_t lanes = std::uint64_t{warps_in(launch.begin.block)} * kWarpSize;
  if (const std::uint64_t idle = lanes - launch.begin.block.volume();
      idle * 10 > lanes && !is_blackboard_sized(launch.begin)) {
    return {fmt::format("{}% idle lanes", 100 * idle / lanes), Tone::Waste};
  }
  if (std::ranges::count(launch.notices, NoticeKind::Uncounted, &Notice::kind) != 0) return {"partly counted"};
  if (totals.global_atomic.requests > 0) return {"global atomics"};
  if (splits == warps && warps > 1) return {"divergent branches"};
  return {"no wasted traffic", Tone::Good};
}

Headline headline_of(const Recording& recording, const Launch& launch) {
  const auto is_about_it = [&](const Finding& finding) {
    return std::ranges::count(finding.calls, launch.begin.call) > 0;
  };
  const auto own = std::ranges::find_if(recording.findings(), is_about_it);
  Headline headline = headline_of(recording.kernel_of(launch), launch);
  if (own != recording.findings().end() && headline.tone != Tone::Error)
    return {finding_title(*own), own->severity == Severity::Error ? Tone::Error : Tone::Waste};
  if (headline.tone != Tone::Good || !has_host_finding(recording)) return headline;
  return {finding_title(*std::ranges::max_element(recording.findings(), {}, &Finding::severity)) + " in the run"};
}

}  // namespace wg
