#include "viz/model/block/control_layout.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr float kBoxHeight = 104;
constexpr float kMaxBoxWidth = 420;

/// "i < n: true", or "To line 12".
std::string way_title(const BranchWords& words, std::string way) {
  constexpr std::size_t kLongestCondition = 20;
  if (words.jumps_if && words.condition.size() <= kLongestCondition) return words.condition + ": " + way;
  return capitalised(std::move(way));
}

std::vector<DestinationLayout::Destination> destinations_of(const EventDetail& event, const TracedBlock& block) {
  using enum DestinationLayout::Role;
  const SiteKind kind = event.site->kind;
  const LaneMask active = event.event->mask();
  if (kind == SiteKind::Branch) {
    const LaneMask jumped = active & event.event->detail();
    const LaneMask stayed = active & ~jumped;
    const BranchWords& words = event.branch;
    std::vector<DestinationLayout::Destination> ways{{stayed, way_title(words, words.staying)},
                                                     {jumped, way_title(words, words.jumping)}};
    if (words.jumps_if.value_or(false)) std::swap(ways[0], ways[1]);
    if (stayed != 0 && jumped != 0 && event.story.tone == Tone::Waste) ways[1].role = Waste;
    for (DestinationLayout::Destination& way : ways) way.role = way.lanes == 0 ? Unused : way.role;
    return ways;
  }
  if (!is_access(kind)) return {{active, event.story.headline, event.story.tone == Tone::Error ? Fault : Control}};
  std::vector<DestinationLayout::Destination> destinations;
  for (const auto& [address, lanes] : event.lanes_by_address())
    destinations.push_back({lanes, block.element(Space::Constant, address), destinations.empty() ? Constant : Waste});
  return destinations;
}

BarrierLayout::Group cut_group(Rect& area, std::uint32_t warps) {
  BarrierLayout::Group group{area.cut_top(size::kHeading),
                             {area.cut_top(size::kControl), warps, size::kLine, kWarpSize / 4}};
  area.cut_top(size::kGap);
  return group;
}

}  // namespace

Point DestinationLayout::Destination::port(std::uint32_t lane) const {
  return box.inset(box.w / 5, 0).column(lane_rank(lanes, lane), std::popcount(lanes)).top_center();
}

DestinationLayout DestinationLayout::of(const EventDetail& event, const TracedBlock& block, Rect area) {
  DestinationLayout layout{destinations_of(event, block)};
  const auto count = static_cast<float>(layout.destinations.size());
  const Rect row = area.cut_top(kBoxHeight).centered(std::min(area.w, count * kMaxBoxWidth), kBoxHeight);
  for (std::size_t i = 0; i < layout.destinations.size(); ++i)
    layout.destinations[i].box = row.column(i, count, std::min(size::kPad, row.w / count / 8));
  area.cut_top(size::kPad);
  layout.caption = area;
  return layout;
}

Response respond(const DestinationLayout& layout, const Mouse& mouse) {
  for (const DestinationLayout::Destination& destination : layout.destinations) {
    if (mouse.over(destination.box).hovered) return {destination.title + ": " + lanes_text(destination.lanes)};
  }
  return {};
}

BarrierLayout BarrierLayout::of(EventId id, const TracedBlock& block, double clock, Rect area) {
  const EventOrder& order = block.order();
  const auto warps = static_cast<std::uint32_t>(block.trace().warps.size());
  const double now = std::max(clock, order.start(id));
  BarrierLayout layout{.barrier = order.stage_of(id)};
  layout.is_open = layout.barrier < order.barrier_releases().size() && now >= order.barrier_releases()[layout.barrier];
  area.cut_top(-size::kHeading);
  layout.coming = cut_group(area, warps);
  layout.waiting = cut_group(area, warps);
  area.cut_top(size::kTight);
  layout.gate = area.cut_top(size::kControl);
  area.cut_top(size::kTight);
  layout.through = cut_group(area, warps);

  const auto& arrivals = order.stages()[layout.barrier].arrivals;
  std::vector<std::uint32_t>& arrived = (layout.is_open ? layout.through : layout.waiting).warps;
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    if (arrivals[warp] && *arrivals[warp] <= now) {
      arrived.push_back(warp);
    } else if (order.state_at(warp, now) != WarpState::Done) {
      layout.coming.warps.push_back(warp);
    } else {
      ++layout.exited;
    }
  }
  std::ranges::sort(arrived, {}, [&](std::uint32_t warp) { return arrivals[warp]; });
  return layout;
}

ShuffleLayout ShuffleLayout::of(const EventDetail& event, const CellRow& before, Rect area) {
  area.cut_top(size::kControl * 2);
  ShuffleLayout layout{.after = {area.cut_top(before.area.h), before.count, before.gap}};
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (has_lane(event.event->mask(), lane))
      layout.sources[lane] = address_of(*event.warp, *event.event, lane) % kWarpSize;
  }
  area.cut_top(size::kGap);
  layout.caption = area;
  return layout;
}

}  // namespace wg::viz
