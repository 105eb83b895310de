#include "viz/model/navigation/selector.h"

#include <algorithm>
#include <utility>

#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/poses.h"

namespace wg::viz {
namespace {

/// Away from the diagonal, so that a swap of x and y shows.
constexpr std::uint32_t kFirstLane = 7;

}  // namespace

void Selector::on(action::SelectLaunch action, NavigatorParts& parts) {
  const auto& launches = parts.recording->launches();
  if (action.launch > launches.size()) parts.control.run_to(action.launch);
  if (action.launch < 1 || action.launch > launches.size()) return;
  if (action.launch == selection_.launch) {
    parts.trials.on(action::SelectTrial{}, parts);
    return;
  }
  parts.trials.start(launches[action.launch - 1], parts);
  show(action.launch, 0, parts);
}

void Selector::on(action::SelectBlock action, NavigatorParts& parts) {
  if (!parts.has_shape() || action.block >= parts.launch()->begin.grid.volume()) return;
  is_block_chosen_ = true;
  move_to_block(action.block, parts);
}

void Selector::on(action::SelectThread action, NavigatorParts& parts) {
  if (!parts.has_shape()) return;
  const std::uint32_t warp = std::min(action.warp, warps_in(parts.launch()->begin.block) - 1);
  if (warp != selection_.warp) parts.playhead.turn_to_warp(warp, parts);
  is_thread_chosen_ = true;
  selection_.warp = warp;
  chosen_lane_ = std::min(action.lane, kWarpSize - 1);
}

void Selector::on(action::SelectElement action, NavigatorParts& parts) {
  if (!action.element || (parts.derived.block() != nullptr && action.element->array < parts.launch()->arrays.size()))
    selection_.element = action.element;
}

void Selector::show(std::uint32_t launch, std::uint32_t trial, NavigatorParts& parts) {
  selection_ = {.launch = launch, .trial = trial};
  chosen_lane_ = kFirstLane;
  is_block_chosen_ = is_thread_chosen_ = is_suggested_ = false;
  known_traces_ = 0;
  parts.derived.forget_launch();
  parts.finding = {};
  parts.map.start_launch();
  parts.playhead.start_launch(parts);
}

void Selector::follow_launches(NavigatorParts& parts) {
  const auto launches = static_cast<std::uint32_t>(parts.recording->launches().size());
  const bool live = parts.control.live();
  // The Map goes on to a launch by itself, once there is something to see.
  const bool plays_on = !parts.axis().plays_unasked() && parts.playhead.playing() && !parts.control.is_running_on();
  const bool follows = live && !plays_on && (selection_.launch == known_launches_ || parts.control.is_running_on());
  if (launches > known_launches_ && (follows || selection_.launch == 0))
    on(action::SelectLaunch{live ? launches : 1}, parts);
  known_launches_ = launches;
}

void Selector::follow_traces(NavigatorParts& parts) {
  const Launch& launch = *parts.launch();
  if (!is_block_chosen_ && !is_suggested_ && std::exchange(known_traces_, launch.traces.size()) != launch.traces.size())
    move_to_block(most_telling_block(parts.kernel(), launch), parts);
}

void Selector::suggest(ThreadId thread, NavigatorParts& parts) {
  if (is_block_chosen_ || is_thread_chosen_) return;
  is_suggested_ = true;
  move_to_block(thread.block, parts);
  selection_.warp = thread.thread / kWarpSize;
  chosen_lane_ = thread.thread % kWarpSize;
}

void Selector::drop_suggestion(NavigatorParts& parts) {
  if (!std::exchange(is_suggested_, false)) return;
  if (!is_thread_chosen_) {
    selection_.warp = 0;
    chosen_lane_ = kFirstLane;
  }
  known_traces_ = 0;
  parts.settle();
}

void Selector::release_block(const Launch* launch) {
  is_block_chosen_ = false;
  known_traces_ = launch != nullptr ? launch->traces.size() : 0;
}

bool Selector::fit_lane(const Launch& launch) {
  const auto lanes = static_cast<std::uint32_t>(launch.begin.block.volume() - selection_.warp * kWarpSize);
  const std::uint32_t lane = std::min(chosen_lane_, lanes - 1);
  return std::exchange(selection_.lane, lane) != lane;
}

void Selector::move_to_block(std::uint64_t index, NavigatorParts& parts) {
  if (index == selection_.block) return;
  selection_.block = index;
  selection_.element.reset();
  parts.derived.forget_block();
  parts.playhead.start_block(parts);
}

}  // namespace wg::viz
