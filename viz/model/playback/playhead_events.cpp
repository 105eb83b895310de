// Where the Playhead is among the events of the selected block, and how it goes to one.
#include <algorithm>
#include <bit>
#include <cmath>

#include "viz/model/geometry.h"
#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/pace.h"
#include "viz/model/playback/playhead.h"
#include "viz/model/playback/stops.h"

namespace wg::viz {
namespace {

constexpr double kPosePhase = 0.55;

bool has_event(const TracedBlock* block, EventId id) {
  return block != nullptr && id.warp < block->trace().warps.size() && id.index < block->order().spans(id.warp).size();
}

}  // namespace

void Playhead::on(action::GoToEvent action, NavigatorParts& parts) {
  const TracedBlock* block = parts.derived.block();
  if (!has_event(block, action.id)) return;
  if (!parts.axis().is_inside_block()) parts.view.switch_to(View::Block);
  const LaneMask lanes = block->event(action.id).mask();
  const std::uint32_t lane = action.lane % kWarpSize;
  parts.selector.take_warp(action.id.warp);
  parts.selector.take_lane(has_lane(lanes, lane) ? lane : std::countr_zero(lanes));
  stop_at_event(block->order().start(action.id), parts);
}

void Playhead::on(action::PoseAt action, NavigatorParts& parts) {
  on(action::GoToEvent{action.id, parts.selector.chosen_lane()}, parts);
  end_step();
  const TracedBlock* block = parts.derived.block();
  // A barrier says most as the warp arrives, while others are still on their way.
  if (has_event(block, action.id) && block->site(action.id).kind != SiteKind::Barrier) pose_at(action.id, parts);
}

void Playhead::on(action::RunToLine action, NavigatorParts& parts) {
  const TracedBlock* block = parts.derived.block();
  if (block == nullptr) return;
  const double from = parts.axis().is_inside_block() ? cursor_.block_clock() : -1;
  if (const auto id = next_arrival(*block, action.line, followed_warp(parts), from))
    on(action::GoToEvent{*id, parts.selection().lane}, parts);
}

void Playhead::turn_to_warp(std::uint32_t warp, const NavigatorParts& parts) {
  const EventDetail* event = parts.derived.event();
  // Warps run the same code at different times; staying on the same event lets the class compare them.
  if (parts.axis().unfolds_requests() && event != nullptr &&
      has_event(parts.derived.block(), {warp, event->id.index})) {
    const Span span = parts.derived.block()->order().spans(warp)[event->id.index];
    cursor_.set_block_clock(std::lerp(span.start, span.end, std::min<double>(phase(parts), kEndPhase)));
  }
  interleaves_ = false;
  end_step();
}

void Playhead::stop_at_event(double clock, const NavigatorParts& parts) {
  cursor_.set_block_clock(clock);
  playing_ = false;
  is_finishing_step_ = parts.axis().unfolds_requests();
}

void Playhead::pose_at(EventId id, NavigatorParts& parts) {
  const TracedBlock& block = *parts.derived.block();
  parts.selector.take_warp(id.warp);
  const Span span = block.order().spans(id.warp)[id.index];
  const bool is_midway = parts.finding.draws_finding() || block.detail(id, false).wavefronts.size() > 2;
  cursor_.set_block_clock(std::lerp(span.start, span.end, is_midway ? kPosePhase : kEndPhase));
}

std::optional<std::uint32_t> Playhead::followed_warp(const NavigatorParts& parts) const {
  return interleaves_ && parts.axis().is_inside_block() ? std::nullopt : std::optional(parts.selection().warp);
}

std::optional<std::uint32_t> Playhead::interleaved_warp(const NavigatorParts& parts) const {
  const TracedBlock* block = parts.derived.block();
  if (block == nullptr || followed_warp(parts) || block->order().interleaved().empty()) return std::nullopt;
  return block->order().interleaved()[std::max<std::size_t>(events_begun(parts), 1) - 1].warp;
}

std::size_t Playhead::events_begun(const NavigatorParts& parts) const {
  const TracedBlock* block = parts.derived.block();
  return block != nullptr ? block->order().begun_by(cursor_.block_clock()) : 0;
}

Span Playhead::event_span(const NavigatorParts& parts) const {
  const EventOrder& order = parts.derived.block()->order();
  const EventId id = parts.derived.event()->id;
  if (followed_warp(parts)) return order.spans(id.warp)[id.index];
  const std::size_t next = std::max<std::size_t>(events_begun(parts), 1);
  return {order.start(id),
          next < order.interleaved().size() ? order.start(order.interleaved()[next]) : order.duration()};
}

float Playhead::phase(const NavigatorParts& parts) const {
  if (parts.derived.event() == nullptr) return 0;
  const Span span = event_span(parts);
  return fraction(cursor_.block_clock() - span.start, span.end - span.start);
}

}  // namespace wg::viz
