#include "viz/model/warps/warps_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr float kStageLabelWidth = 185;
constexpr float kStageNoteWidth = 260;
constexpr float kStageHeight = 32;
constexpr float kMaxStageHeight = 56;
constexpr std::size_t kMaxStages = 10;
constexpr float kStageKeysWidth = 330;
constexpr float kEventLabelWidth = 250;
constexpr float kEventNoteWidth = 175;
constexpr float kEventHeight = 32;
constexpr float kMaxEventHeight = 90;
/// The lanes of a block of less than a warp share the width, down to this many.
constexpr std::uint32_t kLeastLaneColumns = 8;

/// The first of `shown` rows out of `total`, with `current` about in the middle.
std::size_t first_row(std::size_t current, std::size_t shown, std::size_t total) {
  return std::min(current - std::min(current, shown / 2), total - shown);
}

LaneFlowLayout::Row event_row(EventId id, LaneMask gone, std::uint32_t columns, Rect rect) {
  LaneFlowLayout::Row row{.id = id, .rect = rect, .name = rect.cut_left(kEventLabelWidth), .gone = gone};
  row.line = row.name.cut_left(size::kControl);
  row.note = rect.cut_right(kEventNoteWidth);
  rect.cut_right(size::kTight);
  row.lanes = {rect, columns, size::kLine};
  return row;
}

}  // namespace

StagesLayout StagesLayout::of(const EventOrder& order, Dim3 block, double clock, Rect& area) {
  const std::uint32_t warps = warps_in(block);
  const std::uint32_t lane_rows = warps <= 4 ? 1 : warps <= 12 ? 2 : 4;
  StagesLayout layout{.title = area.cut_top(size::kHeading),
                      .current = order.stage_at(clock),
                      .lanes = {kWarpSize / lane_rows, lane_rows}};
  layout.keys = layout.title.cut_right(kStageKeysWidth);
  const std::size_t shown = std::min(order.stages().size(), kMaxStages);
  const std::size_t first = first_row(layout.current, shown, order.stages().size());
  const float height = std::min(kMaxStageHeight, kStageHeight * kMaxStages / static_cast<float>(shown));
  for (std::size_t stage = first; stage < first + shown; ++stage) {
    Rect rest = area.cut_top(height);
    Row& row = layout.rows.emplace_back(stage, rest);
    row.label = rest.cut_left(kStageLabelWidth);
    row.note = rest.cut_right(kStageNoteWidth);
    row.warps = {rest.inset(0, size::kLine), warps, warps > 16 ? 2 : size::kTight};
  }
  area.cut_top(size::kPad);
  return layout;
}

Response respond(const StagesLayout& layout, const EventOrder& order, std::uint32_t lane, const Mouse& mouse) {
  for (const StagesLayout::Row& row : layout.rows) {
    const Pointer pointer = mouse.over(row.rect);
    if (!pointer.hovered) continue;
    const std::vector<double>& releases = order.barrier_releases();
    Response response = Response::of(
        {}, pointer.clicked, action::Seek{row.stage < releases.size() ? releases[row.stage] : order.duration()});
    if (const std::optional<std::uint32_t> warp = row.warps.cell_at(pointer.position)) {
      response.tooltip = fmt::format("Warp {}: {}", *warp, lanes_text(order.stages()[row.stage].active[*warp]));
      if (pointer.clicked) response.actions.emplace_back(action::SelectThread{*warp, lane});
    }
    return response;
  }
  return {};
}

LaneFlowLayout LaneFlowLayout::of(const TracedBlock& block, Dim3 threads, const EventDetail* current, Rect area) {
  LaneFlowLayout layout{.title = area.cut_top(size::kHeading)};
  layout.keys = layout.title.cut_right(kStageLabelWidth);
  if (current == nullptr) return layout;
  const std::uint32_t warp = current->id.warp;
  const std::size_t total = block.order().spans(warp).size();
  const std::size_t shown = std::min(total, static_cast<std::size_t>(area.h / kEventHeight));
  const std::size_t first = first_row(current->id.index, shown, total);
  const float height = std::min(kMaxEventHeight, area.h / static_cast<float>(shown));
  const std::uint32_t lanes = threads_in_warp(threads, warp);
  const std::uint32_t columns = std::max(kLeastLaneColumns, threads_in_warp(threads, 0));
  LaneMask gone = lanes == kWarpSize ? 0 : ~0U << lanes;
  for (std::size_t index = 0; index < first + shown; ++index) {
    if (index >= first) layout.rows.push_back(event_row({warp, index}, gone, columns, area.cut_top(height)));
    if (block.site({warp, index}).kind == SiteKind::Exit) gone |= block.event({warp, index}).mask();
  }
  return layout;
}

Response respond(const LaneFlowLayout& layout, std::uint32_t lane, const Mouse& mouse) {
  for (const LaneFlowLayout::Row& row : layout.rows) {
    const Pointer pointer = mouse.over(row.rect);
    if (!pointer.clicked) continue;
    const std::optional<std::uint32_t> hovered = row.lanes.cell_at(pointer.position);
    return {.actions = {action::GoToEvent{row.id, hovered && !has_lane(row.gone, *hovered) ? *hovered : lane}}};
  }
  return {};
}

}  // namespace wg::viz
