#include "viz/model/navigation/navigator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/analysis/costs/shapes.h"
#include "core/analysis/races/moments.h"
#include "core/explain/kernel_name.h"
#include "viz/model/geometry.h"
#include "viz/model/navigation/poses.h"

namespace wg::viz {
namespace {

/// Away from the diagonal, so that a swap of x and y shows.
constexpr std::uint32_t kFirstLane = 7;

}  // namespace

Navigator::Navigator(const Recording& recording, bool live) : recording_(&recording), control_(recording, live) {
  sync();
}

const Launch* Navigator::launch() const {
  if (selection_.trial != 0) return &recording_->trials().at(selection_.trial);
  return selection_.launch == 0 ? nullptr : &recording_->launches()[selection_.launch - 1];
}

bool Navigator::has_shape() const {
  if (launch() == nullptr) return false;
  const Dim3 threads = launch()->begin.block;
  const Dim3 grid = launch()->begin.grid;
  return std::max(grid.y, grid.z) <= kMaxGridDepth && grid.volume() > 0 && threads.volume() > 0 &&
         threads.volume() <= kMostBlockThreads && std::max({threads.x, threads.y, threads.z}) <= kMostBlockThreads;
}

RunState Navigator::run_state() const {
  if (const auto& end = recording_->end()) {
    if (end->outcome == Outcome::Cancelled) return RunState::Cancelled;
    return end->outcome == Outcome::Exited ? RunState::Finished : RunState::Failed;
  }
  if (can_resume()) return RunState::AtLaunch;
  return recording_->device() ? RunState::Running : RunState::Starting;
}

bool Navigator::has_next_launch() const { return selection_.launch < recording_->launches().size() || can_resume(); }

std::optional<std::uint32_t> Navigator::selected_sm() const {
  if (!schedule_ || selection_.block >= schedule_->block_count()) return std::nullopt;
  return schedule_->sm_of(selection_.block);
}

std::optional<std::uint64_t> Navigator::nearest_traced_block() const {
  if (!has_shape() || launch()->traces.empty()) return std::nullopt;
  const Dim3 grid = launch()->begin.grid;
  const Dim3 here = grid.position_of(selection_.block);
  const auto apart = [](double a, double b) { return a - b; };
  return std::ranges::min_element(launch()->traces, {},
                                  [&](const auto& entry) {
                                    const Dim3 at = grid.position_of(entry.first);
                                    return std::hypot(apart(at.x, here.x), apart(at.y, here.y), apart(at.z, here.z));
                                  })
      ->first;
}

const ScheduleState& Navigator::moment() const {
  const double ns = cursor_.launch_time();
  if (schedule_ && std::exchange(moment_ns_, ns) != ns) moment_ = schedule_->at(ns);
  return moment_;
}

double Navigator::duration() const {
  if (is_sizing(view_)) return 0;
  if (!inside_block())
    return std::max(schedule_ ? schedule_->duration_ns() : 0, view_ == View::Compare ? compared_duration_ : 0);
  return event_ ? block_->order().duration() : 0;
}

std::optional<std::uint32_t> Navigator::followed_warp() const {
  return interleaves_ && inside_block() ? std::nullopt : std::optional(selection_.warp);
}

Span Navigator::event_span() const {
  const EventOrder& order = block_->order();
  if (followed_warp()) return order.spans(event_->id.warp)[event_->id.index];
  const std::size_t next = std::max<std::size_t>(events_begun(), 1);
  return {order.start(event_->id),
          next < order.interleaved().size() ? order.start(order.interleaved()[next]) : order.duration()};
}

float Navigator::phase() const {
  if (!event_) return 0;
  const Span span = event_span();
  return fraction(cursor_.block_clock() - span.start, span.end - span.start);
}

double Navigator::speed() const { return std::ldexp(1.0, speed_steps_); }

void Navigator::sync() {
  const auto launches = static_cast<std::uint32_t>(recording_->launches().size());
  const bool follows = live() && (selection_.launch == known_launches_ || control_.is_running_on());
  if (launches > known_launches_ && (follows || selection_.launch == 0))
    on(action::SelectLaunch{live() ? launches : 1});
  known_launches_ = launches;
  control_.sync();
  note_counts();
  derive();
}

void Navigator::apply(const Action& action) {
  if (!std::holds_alternative<action::ChangeSpeed>(action) && !std::holds_alternative<action::ToggleBreakpoint>(action))
    is_at_finding_ = seeks_finding_ = false;
  std::visit([this](const auto& chosen) { on(chosen); }, action);
  derive();
}

void Navigator::follow_sizing() {
  if (!sizing_) return;
  if (const Launch* result = sizing_->result(); result != nullptr && result != launch())
    show(selection_.launch, result->begin.trial ? result->begin.launch : 0);
  sizing_->ask(control_);
}

void Navigator::derive() {
  follow_sizing();
  const Launch* shown = launch();
  if (shown != nullptr) findings_.update(*recording_, *shown);
  if (!has_shape()) return;
  if (shown->schedule && (!schedule_ || !schedule_->is_current(*shown))) {
    schedule_.emplace(*shown, recording_->device()->sm_count);
    moment_ns_.reset();
  }
  if (!block_chosen_ && std::exchange(known_traces_, shown->traces.size()) != shown->traces.size()) {
    move_to_block(most_telling_block(kernel(), *shown));
  }
  const auto trace = shown->traces.find(selection_.block);
  if (trace == shown->traces.end()) {
    // Running the program again may have effects of its own, so that takes a click.
    if (block_chosen_ || inside_block()) control_.want_trace(*shown, selection_.block, block_chosen_);
  } else if (!block_ || block_arrays_ != shown->arrays.size()) {
    event_.reset();
    block_.emplace(kernel(), *shown, trace->second);
    block_arrays_ = shown->arrays.size();
  }
  std::optional<Span> on_sm;
  if (selected_sm()) on_sm = Span{schedule_->start_ns(selection_.block), schedule_->end_ns(selection_.block)};
  cursor_.link(on_sm, block_ ? block_->order().duration() : 0);
  seek_finding();
  derive_cursor();
}

void Navigator::derive_cursor() {
  if (block_ && !followed_warp() && !block_->order().interleaved().empty()) {
    selection_.warp = block_->order().interleaved()[std::max<std::size_t>(events_begun(), 1) - 1].warp;
  }
  const auto lanes = static_cast<std::uint32_t>(launch()->begin.block.volume() - selection_.warp * kWarpSize);
  const std::uint32_t lane = std::min(chosen_lane_, lanes - 1);
  const std::optional<EventId> id =
      block_ ? block_->order().event_at(selection_.warp, cursor_.block_clock()) : std::nullopt;
  const bool is_new_lane = std::exchange(selection_.lane, lane) != lane;
  if (id && event_ && event_->id == *id && !is_new_lane) return;
  event_.reset();
  provenance_ = {};
  if (!id) return;
  event_ = block_->detail(*id);
  const TraceEvent& event = *event_->event;
  if (event.space() == Space::Shared && event_->site->kind == SiteKind::Load && has_lane(good_lanes(event), lane)) {
    provenance_ = block_->provenance(*id, lane);
  }
}

void Navigator::note_counts() {
  if (launch() == nullptr || !launch()->counts) return;
  const Counts& counts = *launch()->counts;
  const double ns = counts.elapsed_ms * 1e6;
  if (!history_.ns.empty() && ns <= history_.ns.back()) return;
  double requests = 0;
  for (const SiteCount& count : counts.sites) {
    if (count.space != Space::None) requests += static_cast<double>(count.tally.requests);
  }
  history_.ns.push_back(ns);
  history_.requests.push_back(requests);
}

void Navigator::on(action::SelectLaunch action) {
  if (action.launch > recording_->launches().size()) control_.run_to(action.launch);
  if (action.launch < 1 || action.launch > recording_->launches().size()) return;
  if (action.launch == selection_.launch) {
    on(action::SelectTrial{});
    return;
  }
  sizing_.emplace(*recording_, recording_->launches()[action.launch - 1], live());
  show(action.launch, 0);
}

void Navigator::on(action::SelectTrial action) {
  if (!sizing_) return;
  const auto trial = recording_->trials().find(action.trial);
  if (action.trial == 0) {
    sizing_->open(sizing_->own());
  } else if (trial != recording_->trials().end() && trial->second.ended) {
    if (const std::uint32_t of = trial->second.begin.trial->of_launch; of != selection_.launch)
      on(action::SelectLaunch{of});
    sizing_->open(trial->second);
  }
}

void Navigator::on(const action::Resize& action) {
  if (sizing_) sizing_->apply(action);
}

void Navigator::on(action::StepSize action) {
  if (sizing_) view_ == View::Calculator ? sizing_->step_calculator(action) : sizing_->apply(action);
}

void Navigator::on(const action::Calculate& action) {
  if (sizing_) sizing_->set_calculator(action.needs);
}

void Navigator::on(action::ToggleSweep /*action*/) {
  if (!sizing_) return;
  view_ = View::Sizing;
  sizing_->toggle_sweep();
}

void Navigator::show(std::uint32_t launch, std::uint32_t trial) {
  selection_ = {.launch = launch, .trial = trial};
  schedule_.reset();
  block_.reset();
  event_.reset();
  provenance_ = {};
  moment_ = {};
  moment_ns_.reset();
  history_ = {};
  findings_ = {};
  is_at_finding_ = seeks_finding_ = false;
  cursor_ = {};
  if (inside_block()) cursor_.set_block_clock(0);
  known_traces_ = 0;
  rest_seconds_ = 0;
  block_chosen_ = finishing_step_ = false;
  playing_ = !is_calm_;
  chosen_lane_ = kFirstLane;
}

void Navigator::on(action::SelectBlock action) {
  if (!has_shape() || action.block >= launch()->begin.grid.volume()) return;
  block_chosen_ = true;
  move_to_block(action.block);
}

void Navigator::move_to_block(std::uint64_t index) {
  if (index == selection_.block) return;
  selection_.block = index;
  selection_.element.reset();
  block_.reset();
  event_.reset();
  if (inside_block()) {
    cursor_.set_block_clock(0);
  } else {
    cursor_.set_launch_time(cursor_.launch_time());
  }
}

void Navigator::on(action::SelectElement action) {
  if (!action.element || (block_ && action.element->array < launch()->arrays.size()))
    selection_.element = action.element;
}

void Navigator::on(action::NextLaunch /*action*/) {
  if (selection_.launch < recording_->launches().size()) {
    on(action::SelectLaunch{selection_.launch + 1});
  } else {
    control_.resume(true);
  }
}

void Navigator::on(action::Run /*action*/) {
  if (control_.breakpoints().empty()) {
    control_.resume(false);
    return;
  }
  const auto& launches = recording_->launches();
  const auto next = std::find_if(launches.begin() + selection_.launch, launches.end(),
                                 [&](const Launch& later) { return control_.breaks_at(later); });
  on(action::SelectLaunch{next != launches.end() ? next->begin.launch : UINT32_MAX});
}

void Navigator::on(action::CancelRerun /*action*/) {
  control_.cancel_rerun();
  if (sizing_ && sizing_->sweeping()) sizing_->toggle_sweep();
  block_chosen_ = false;
  known_traces_ = launch() != nullptr ? launch()->traces.size() : 0;
}

std::string describe(const Navigator& navigator) {
  constexpr std::array kStates{"starting", "running", "stopped", "finished", "failed", "cancelled"};
  const std::string& program = navigator.recording().info().program;
  std::string text = program.empty() ? "" : program + " | ";
  if (navigator.launch() != nullptr) {
    text += fmt::format(
        "launch {}: {} | {} view | {} | ", navigator.selection().launch, short_kernel_name(navigator.kernel().name),
        kViewNames[static_cast<std::size_t>(navigator.view())], navigator.playing() ? "playing" : "paused");
  }
  const RunState state = navigator.run_state();
  return text + (!navigator.live() && state == RunState::Finished ? "recording" : kStates[static_cast<int>(state)]);
}

}  // namespace wg::viz
