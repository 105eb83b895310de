#include "viz/model/cluster/cluster_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/explain/wording.h"
#include "core/trace/cluster_address.h"
#include "core/trace/clusters.h"
#include "core/trace/operands.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

/// No GPU allows more.
constexpr std::uint32_t kMostClusterBlocks = 16;
constexpr std::uint32_t kSmsInARow = 33;
constexpr float kSmCellHeight = 26;
constexpr float kWidestClusterCard = 380;
constexpr float kTallestClusterCard = 560;
constexpr float kClusterPartHeight = 84;

/// `traffic` is by rank, and `own` is that of the trace's block.
void add_traffic(std::vector<ClusterScene::Traffic>& traffic, std::uint32_t own, const Site& site,
                 const WarpTrace& warp, const TraceEvent& event) {
  const bool copies = site.kind == SiteKind::BulkCopy && copy_destination(site) == Space::Shared;
  if (event.space() == Space::Shared) ++traffic[own].requests;
  if (event.space() != Space::Cluster && !copies && site.kind != SiteKind::Arrive) return;
  std::uint32_t reached = 0;
  for (LaneMask lanes = good_lanes(event); lanes != 0; lanes &= lanes - 1) {
    const std::uint32_t lane = std::countr_zero(lanes);
    const ClusterAddress to = ClusterAddress::of(address_of(warp, event, lane));
    if (to.rank >= traffic.size() || to.bits() == 0) continue;
    reached |= 1U << to.rank;
    if (!copies) continue;
    const auto copy = operands_in<TracedCopy>(value_of(warp, event, lane));
    for (std::uint32_t rank = 0; rank < traffic.size(); ++rank) {
      if (copy.multicast != 0 ? has_lane(copy.multicast, rank) : rank == to.rank)
        traffic[rank].copied_bytes += CopiedRows(copy).bytes();
    }
  }
  for (std::uint32_t rank = 0; rank < traffic.size() && !copies; ++rank) {
    if (has_lane(reached, rank)) ++(site.kind == SiteKind::Arrive ? traffic[rank].arrivals : traffic[rank].requests);
  }
}

}  // namespace

ClusterScene ClusterScene::of(const Kernel& kernel, const Launch& launch, std::uint64_t block) {
  const Clusters clusters(launch.begin.grid, launch.begin.cluster);
  ClusterScene scene;
  if (clusters.blocks_in_each() < 2 || clusters.blocks_in_each() > kMostClusterBlocks) return scene;
  for (std::uint32_t rank = 0; rank < clusters.blocks_in_each(); ++rank) {
    Member& member = scene.members.emplace_back(Member{clusters.beside(block, rank)});
    if (launch.schedule && member.block < launch.schedule->sm.size()) member.sm = launch.schedule->sm[member.block];
    const auto trace = launch.traces.find(member.block);
    if (trace == launch.traces.end()) continue;
    member.traffic.resize(clusters.blocks_in_each());
    for (const WarpTrace& warp : trace->second.warps) {
      for (const TraceEvent& event : warp.events)
        add_traffic(member.traffic, rank, kernel.sites[event.site()], warp, event);
    }
  }
  return scene;
}

std::size_t ClusterScene::sm_count() const {
  std::set<std::uint32_t> sms;
  for (const Member& member : members) {
    if (member.sm) sms.insert(*member.sm);
  }
  return sms.size();
}

Headline ClusterScene::headline() const {
  if (members.empty()) return {"This launch has no clusters"};
  bool crosses = false;
  for (std::size_t from = 0; from < members.size(); ++from) {
    for (std::size_t to = 0; to < members[from].traffic.size(); ++to)
      crosses = crosses || (from != to && members[from].traffic[to].any());
  }
  return {fmt::format("{} run together{}{}", counted(members.size(), "block"),
                      sm_count() == 0 ? "" : " on " + counted(sm_count(), "SM"),
                      crosses ? ", and reach each other's shared memory" : ", as one cluster")};
}

ClusterLayout ClusterLayout::of(const ClusterScene& scene, std::uint32_t sm_count, Rect area) {
  ClusterLayout layout{.chip_title = area.cut_top(size::kHeading)};
  const std::uint32_t across = std::max(kSmsInARow, divide_up(sm_count, 5U));
  const std::uint32_t rows = divide_up(sm_count, across);
  const Rect chip = area.cut_top(static_cast<float>(rows) * kSmCellHeight);
  for (std::uint32_t sm = 0; sm < sm_count; ++sm) {
    const std::uint32_t row = sm / across;
    layout.sms.push_back(chip.row(row, rows, size::kLine).column(sm % across, across, size::kLine));
  }
  area.cut_top(size::kControl);
  const auto count = static_cast<float>(scene.members.size());
  area.h = std::min(area.h, kTallestClusterCard + size::kHeading + size::kGap);
  layout.cards_title = area.cut_bottom(size::kHeading);
  area.cut_bottom(size::kGap);
  area = area.centered(std::min(area.w, count * kWidestClusterCard), area.h);
  const float gap = count > 4 ? size::kTight : size::kPad;
  for (std::size_t rank = 0; rank < scene.members.size(); ++rank) {
    Card& card = layout.cards.emplace_back(Card{area.column(rank, count, gap)});
    Rect inside = card.frame.inset(gap / 2, size::kTight);
    card.title = inside.cut_top(size::kHeading);
    card.threads = inside.cut_top(kClusterPartHeight);
    card.traffic = inside.cut_bottom(2 * size::kTextRow + size::kGap);
    card.memory = inside.cut_bottom(kClusterPartHeight);
  }
  return layout;
}

Response respond(const ClusterLayout& layout, const ClusterScene& scene, Dim3 grid, const Mouse& mouse) {
  for (std::size_t rank = 0; rank < layout.cards.size(); ++rank) {
    const Pointer pointer = mouse.over(layout.cards[rank].frame);
    const ClusterScene::Member& member = scene.members[rank];
    if (!pointer.hovered) continue;
    return Response::of(fmt::format("Block {} has rank {}{}", position_text(grid, member.block), rank,
                                    member.sm ? fmt::format(", and runs on SM {}", *member.sm) : ""),
                        pointer.clicked, action::SelectBlock{member.block});
  }
  return {};
}

}  // namespace wg::viz
