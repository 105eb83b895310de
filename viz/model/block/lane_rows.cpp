#include "viz/model/block/lane_rows.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/explain/wording.h"
#include "viz/model/cell_layout.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr float kStripHeight = 42;
constexpr float kKeysWidth = 440;
constexpr float kCurveBand = 76;
constexpr float kWideCurveBand = 140;

bool lanes_take_turns(const EventDetail& event) {
  return event.site->kind == SiteKind::Atomic && !event.site->merges_lanes &&
         std::cmp_less(event.lanes_by_address().size(), std::popcount(event.request.mask));
}

EventPicture picture_for(const EventDetail& event) {
  const Space space = event.event->space();
  if (space == Space::Global && lanes_take_turns(event)) return EventPicture::Queues;
  if (event.site->by_rows && !event.wavefronts.empty()) return EventPicture::Phases;
  if (has_banks(space)) return EventPicture::Banks;
  if (space == Space::Global || space == Space::Local) return EventPicture::Sectors;
  switch (event.site->kind) {
    case SiteKind::Barrier:
      return EventPicture::Barrier;
    case SiteKind::Shuffle:
      return EventPicture::Shuffle;
    case SiteKind::BulkCopy:
      return event.event->detail() == 0 ? EventPicture::Box : EventPicture::Destinations;
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
    case SiteKind::Branch:
    case SiteKind::WarpSync:
    case SiteKind::Fence:
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::Matrix:
    case SiteKind::Texel:
    case SiteKind::Exit:
    case SiteKind::Trap:
      break;
  }
  return EventPicture::Destinations;
}

std::optional<std::uint32_t> clicked_cell(const CellRow& row, const Mouse& mouse) {
  return mouse.clicked && mouse.point() ? row.cell_at(*mouse.point()) : std::nullopt;
}

}  // namespace

WarpStripLayout WarpStripLayout::of(std::uint32_t warp_count, Rect& area) {
  WarpStripLayout layout{.title = area.cut_top(size::kHeading)};
  layout.keys = layout.title.cut_right(kKeysWidth);
  area.cut_top(size::kLine);
  layout.warps = {area.cut_top(kStripHeight), warp_count, size::kLine, kWarpSize / 2};
  return layout;
}

Response respond(const WarpStripLayout& layout, std::uint32_t lane, const Mouse& mouse) {
  const std::optional<std::uint32_t> warp = clicked_cell(layout.warps, mouse);
  return warp ? Response{.actions = {action::SelectThread{*warp, lane}}} : Response{};
}

LanesLayout LanesLayout::of(const EventDetail& event, Dim3 block, Rect area) {
  area.cut_top(size::kLine);
  const CellRow lanes{area.cut_top(kStripHeight), kWarpSize, size::kLine};
  const EventPicture picture = picture_for(event);
  const bool is_tall = picture == EventPicture::Queues || picture == EventPicture::Barrier ||
                       picture == EventPicture::Banks || picture == EventPicture::Phases ||
                       event.sectors.size() > kMaxLyingSectors;
  area.cut_top(picture == EventPicture::Box ? size::kPad : std::min(is_tall ? kCurveBand : kWideCurveBand, area.h / 4));
  return {lanes, threads_in_warp(block, event.id.warp), picture, area};
}

Response respond(const LanesLayout& layout, std::uint32_t warp, const Mouse& mouse) {
  const std::optional<std::uint32_t> lane = clicked_cell(layout.lanes, mouse);
  return lane && *lane < layout.threads ? Response{.actions = {action::SelectThread{warp, *lane}}} : Response{};
}

}  // namespace wg::viz
