#include "viz/model/navigation/navigator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

#include "core/explain/kernel_name.h"

namespace wg::viz {
namespace {

template <typename Part, typename Chosen>
concept Handles = requires(Part& part, const Chosen& action, NavigatorParts& parts) { part.on(action, parts); };

template <typename Chosen, typename... Parts>
void hand_over(const Chosen& action, NavigatorParts& all, Parts&... parts) {
  static_assert((int{Handles<Parts, Chosen>} + ...) == 1, "exactly one part must have an on() for each action");
  const auto offer = [&]<typename Part>(Part& part) {
    if constexpr (Handles<Part, Chosen>) part.on(action, all);
  };
  (offer(parts), ...);
}

}  // namespace

Navigator::Navigator(const Recording& recording, bool live, const ViewCatalog& views)
    : parts_{.recording = &recording,
             .control = RunControl(recording, live),
             .view = ViewChoice(views),
             .speeds = SpeedModel(recording)} {
  sync();
}

void Navigator::sync() {
  parts_.selector.follow_launches(parts_);
  parts_.control.sync();
  if (launch() != nullptr) parts_.derived.follow_counts(*launch());
  parts_.settle();
}

void Navigator::apply(const Action& action) {
  parts_.finding.note(action);
  std::visit(
      [&parts = parts_](const auto& chosen) {
        hand_over(chosen, parts, parts.control, parts.view, parts.selector, parts.trials, parts.finding, parts.playhead,
                  parts.map);
      },
      action);
  parts_.settle();
}

void Navigator::advance(double seconds) {
  parts_.map.advance_zoom(seconds);
  if (!parts_.playhead.animating(parts_)) return;
  const Selection before = selection();
  parts_.playhead.advance(seconds, parts_);
  // An axis may play on into another block or launch.
  const bool has_left = selection().shown() != before.shown() || selection().block != before.block;
  has_left || !playing() ? parts_.settle() : parts_.settle_cursor();
}

RunState Navigator::run_state() const {
  if (const auto& end = recording().end()) {
    if (end->outcome == Outcome::Cancelled) return RunState::Cancelled;
    return end->outcome == Outcome::Exited ? RunState::Finished : RunState::Failed;
  }
  if (can_resume()) return RunState::AtLaunch;
  return recording().device() ? RunState::Running : RunState::Starting;
}

bool Navigator::has_next_launch() const { return selection().launch < recording().launches().size() || can_resume(); }

TraceWait Navigator::trace_wait() const {
  return block() != nullptr ? TraceWait::None : control().wait_for(selection().shown(), selection().block);
}

std::optional<std::uint64_t> Navigator::nearest_traced_block() const {
  if (!has_shape() || launch()->traces.empty()) return std::nullopt;
  const Dim3 grid = launch()->begin.grid;
  const Dim3 here = grid.position_of(selection().block);
  const auto apart = [](double a, double b) { return a - b; };
  return std::ranges::min_element(launch()->traces, {},
                                  [&](const auto& entry) {
                                    const Dim3 at = grid.position_of(entry.first);
                                    return std::hypot(apart(at.x, here.x), apart(at.y, here.y), apart(at.z, here.z));
                                  })
      ->first;
}

std::string describe(const Navigator& navigator) {
  constexpr std::array kStates{"starting", "running", "stopped", "finished", "failed", "cancelled"};
  const std::string& program = navigator.recording().info().program;
  std::string text = program.empty() ? "" : program + " | ";
  if (navigator.launch() != nullptr) {
    text += fmt::format("launch {}: {} | {} view | {} | ", navigator.selection().launch,
                        short_kernel_name(navigator.kernel().name), navigator.view_info().name,
                        navigator.playing() ? "playing" : "paused");
  }
  const RunState state = navigator.run_state();
  return text + (!navigator.live() && state == RunState::Finished ? "recording" : kStates[static_cast<int>(state)]);
}

}  // namespace wg::viz
