#include "viz/model/navigator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/explain/kernel_name.h"
#include "viz/model/geometry.h"

namespace wg {
namespace {

constexpr int kMinSpeedSteps = -3;
constexpr int kMaxSpeedSteps = 4;
constexpr std::uint64_t kMaxBlockThreads = 1024;
constexpr std::uint32_t kMaxGridDepth = 65535;
/// Away from the diagonal, so that a swap of x and y shows.
constexpr std::uint32_t kFirstLane = 7;

/// The pace at speed 1, in seconds on the wall clock.
constexpr double kSecondsPerWave = 2;
constexpr double kMinLaunchSeconds = 8;
constexpr double kMaxLaunchSeconds = 24;
constexpr double kRestSeconds = 1;
constexpr double kControlSeconds = 1;
constexpr double kRequestSeconds = 1.8;
constexpr double kSecondsPerWavefront = 0.12;

/// The cursor rests this close to an event's end to show it complete.
constexpr double kEndPhase = 0.999;
constexpr double kPosePhase = 0.55;

double seconds_for(const EventDetail& event) {
  if (event.cost.requests == 0) return kControlSeconds;
  return kRequestSeconds + kSecondsPerWavefront * static_cast<double>(event.wavefronts.size());
}

/// Of the traced blocks, one that went wrong; else the middle one, which the edges of the data do not affect.
std::uint64_t most_telling_block(const Kernel& kernel, const Launch& launch) {
  const auto faults = [&](const WarpTrace& warp) {
    return std::ranges::any_of(warp.events,
                               [&](const TraceEvent& e) { return faulting_lanes(kernel.sites[e.site()], e) != 0; });
  };
  for (const auto& [block, trace] : launch.traces) {
    if (std::ranges::any_of(trace.warps, faults)) return block;
  }
  return std::next(launch.traces.begin(), static_cast<std::ptrdiff_t>(launch.traces.size() / 2))->first;
}

/// Near the middle of the launch, with some blocks finished and, if it ran about then, `block` still running.
double most_telling_ns(const ScheduleIndex& schedule, std::uint64_t block) {
  constexpr int kSteps = 64;
  double ns = schedule.duration_ns() / 2;
  for (int step = kSteps / 2; step < kSteps; ++step) {
    const double later = schedule.duration_ns() * step / kSteps;
    const Moment moment = schedule.at(later);
    if (moment.residents.empty()) continue;
    ns = later;
    if (4 * moment.finished >= schedule.block_count() || schedule.block_count() < 4) break;
  }
  if (block >= schedule.block_count()) return ns;
  const auto during = [&](double part) { return std::lerp(schedule.start_ns(block), schedule.end_ns(block), part); };
  const double running_ns = schedule.waves() > 2 ? during(0.5) : std::clamp(ns, during(0.3), during(0.9));
  return std::abs(running_ns - ns) < schedule.duration_ns() / 4 ? running_ns : ns;
}

}  // namespace

Navigator::Navigator(const Recording& recording, bool live) : recording_(&recording), live_(live) { sync(); }

const Launch* Navigator::launch() const {
  return selection_.launch == 0 ? nullptr : &recording_->launches()[selection_.launch - 1];
}

bool Navigator::has_shape() const {
  if (launch() == nullptr) return false;
  const Dim3 threads = launch()->begin.block;
  const Dim3 grid = launch()->begin.grid;
  return std::max(grid.y, grid.z) <= kMaxGridDepth && grid.volume() > 0 && threads.volume() > 0 &&
         threads.volume() <= kMaxBlockThreads && std::max({threads.x, threads.y, threads.z}) <= kMaxBlockThreads;
}

RunState Navigator::run_state() const {
  if (const auto& end = recording_->end()) {
    if (end->outcome == Outcome::Cancelled) return RunState::Cancelled;
    return end->outcome == Outcome::Exited ? RunState::Finished : RunState::Failed;
  }
  if (can_resume()) return RunState::AtLaunch;
  return recording_->device() ? RunState::Running : RunState::Starting;
}

bool Navigator::can_resume() const {
  return live_ && recording_->stopped_at() && *recording_->stopped_at() != resumed_launch_;
}

bool Navigator::has_next_launch() const { return selection_.launch < recording_->launches().size() || can_resume(); }

bool Navigator::awaits_trace() const {
  return !block_ && requested_block_ == selection_.block && recording_->stopped_at() == selection_.launch &&
         recording_->stops() < answered_at_stop_;
}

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

double Navigator::duration() const {
  if (view_ == View::Gpu) return schedule_ ? schedule_->duration_ns() : 0;
  return event_ ? block_->duration() : 0;
}

float Navigator::phase() const {
  if (!event_) return 0;
  const Span span = event_span();
  return fraction(block_clock_ - span.start, span.end - span.start);
}

double Navigator::speed() const { return std::ldexp(1.0, speed_steps_); }

std::vector<Command> Navigator::take_commands() { return std::exchange(commands_, {}); }

void Navigator::sync() {
  const auto launches = static_cast<std::uint32_t>(recording_->launches().size());
  const bool follows = live_ && selection_.launch == known_launches_;
  if (launches > known_launches_ && (follows || selection_.launch == 0)) on(action::SelectLaunch{live_ ? launches : 1});
  known_launches_ = launches;
  note_counts();
  derive();
}

void Navigator::apply(const Action& action) {
  std::visit([this](auto chosen) { on(chosen); }, action);
  derive();
}

void Navigator::derive() {
  const Launch* shown = launch();
  if (!has_shape()) return;
  if (shown->schedule && (!schedule_ || !schedule_->is_current(*shown))) {
    schedule_.emplace(*shown, recording_->device()->sm_count);
  }
  if (!block_chosen_ && std::exchange(known_traces_, shown->traces.size()) != shown->traces.size()) {
    move_to_block(most_telling_block(kernel(), *shown));
  }
  const auto trace = shown->traces.find(selection_.block);
  if (trace == shown->traces.end()) {
    request_trace();
  } else if (!block_ || block_arrays_ != shown->arrays.size()) {
    event_.reset();
    block_.emplace(kernel(), *shown, trace->second);
    block_arrays_ = shown->arrays.size();
  }
  derive_cursor();
}

void Navigator::derive_cursor() {
  if (schedule_) moment_ = schedule_->at(gpu_ns_);
  const std::optional<EventId> id = block_ ? block_->event_at(selection_.warp, block_clock_) : std::nullopt;
  if (!id) {
    event_.reset();
  } else if (!event_ || event_->id != *id) {
    event_ = block_->detail(*id);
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

void Navigator::request_trace() {
  if (!block_chosen_ || !can_resume() || recording_->stopped_at() != selection_.launch) return;
  if (!launch()->counts || requested_block_ == selection_.block) return;
  requested_block_ = selection_.block;
  answered_at_stop_ = std::max(answered_at_stop_, recording_->stops()) + 1;
  TraceBlock command;
  command.launch = selection_.launch;
  command.block = selection_.block;
  commands_.emplace_back(command);
}

void Navigator::resume(bool stop_again) {
  if (!can_resume()) return;
  resumed_launch_ = *recording_->stopped_at();
  Resume command;
  command.stop_again = stop_again;
  commands_.emplace_back(command);
}

void Navigator::advance(double seconds) {
  if (!animating()) return;
  seconds *= speed();
  played_seconds_ += seconds;
  if (view_ == View::Block) {
    advance_block(seconds);
  } else if (gpu_ns_ < duration()) {
    const double length =
        std::clamp(kSecondsPerWave * static_cast<double>(schedule_->waves()), kMinLaunchSeconds, kMaxLaunchSeconds);
    gpu_ns_ = std::min(duration(), gpu_ns_ + seconds / length * duration());
  } else {
    rest_seconds_ += seconds;
    if (rest_seconds_ >= kRestSeconds) gpu_ns_ = rest_seconds_ = 0;
  }
  derive_cursor();
}

/// Events last from a few cycles to thousands, so the pace is set by the selected warp's events, not by its clock.
void Navigator::advance_block(double seconds) {
  const Span span = event_span();
  const double reached = phase() + seconds / seconds_for(*event_);
  if (reached < kEndPhase) {
    block_clock_ = std::lerp(span.start, span.end, reached);
  } else if (finishing_step_) {
    block_clock_ = std::lerp(span.start, span.end, kEndPhase);
    finishing_step_ = false;
  } else {
    block_clock_ = event_->id.index + 1 < block_->spans(selection_.warp).size() ? span.end : 0;
  }
}

void Navigator::on(action::Pose action) {
  view_ = action.view;
  playing_ = finishing_step_ = false;
  if (const auto id = block_ ? block_->costliest() : std::nullopt) {
    const LaneMask faulting = faulting_lanes(block_->site(*id), block_->event(*id));
    const LaneMask lanes = faulting != 0 ? faulting : block_->event(*id).mask();
    selection_.warp = id->warp;
    if (!has_lane(lanes, selection_.lane)) selection_.lane = std::countr_zero(lanes);
    const Span span = block_->spans(id->warp)[id->index];
    block_clock_ = std::lerp(span.start, span.end, block_->detail(*id).wavefronts.size() > 2 ? kPosePhase : kEndPhase);
  }
  if (schedule_) gpu_ns_ = most_telling_ns(*schedule_, selection_.block);
}

void Navigator::on(action::SelectLaunch action) {
  if (action.launch < 1 || action.launch > recording_->launches().size() || action.launch == selection_.launch) return;
  selection_ = {.launch = action.launch};
  schedule_.reset();
  block_.reset();
  event_.reset();
  requested_block_.reset();
  moment_ = {};
  history_ = {};
  known_traces_ = 0;
  gpu_ns_ = block_clock_ = rest_seconds_ = 0;
  block_chosen_ = finishing_step_ = false;
  playing_ = true;
  on(action::SelectThread{0, kFirstLane});
}

void Navigator::on(action::SelectBlock action) {
  if (!has_shape() || action.block >= launch()->begin.grid.volume()) return;
  block_chosen_ = true;
  move_to_block(action.block);
}

void Navigator::move_to_block(std::uint64_t index) {
  if (index == selection_.block) return;
  selection_.block = index;
  block_.reset();
  event_.reset();
  block_clock_ = 0;
}

void Navigator::on(action::SelectThread action) {
  if (!has_shape()) return;
  const Dim3 threads = launch()->begin.block;
  const std::uint32_t warp = std::min(action.warp, warps_in(threads) - 1);
  const auto lanes =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(kWarpSize, threads.volume() - warp * kWarpSize));
  // Warps run the same code at different times; staying on the same event lets the class compare them.
  if (event_ && warp != selection_.warp && event_->id.index < block_->spans(warp).size()) {
    const Span span = block_->spans(warp)[event_->id.index];
    block_clock_ = std::lerp(span.start, span.end, std::min<double>(phase(), kEndPhase));
  }
  selection_.warp = warp;
  selection_.lane = std::min(action.lane, lanes - 1);
}

void Navigator::on(action::Show action) {
  view_ = action.view;
  finishing_step_ = false;
}

void Navigator::on(action::TogglePlay /*action*/) {
  playing_ = !playing_;
  finishing_step_ = false;
}

void Navigator::on(action::ChangeSpeed action) {
  speed_steps_ = std::clamp(speed_steps_ + action.steps, kMinSpeedSteps, kMaxSpeedSteps);
}

void Navigator::on(action::Seek action) {
  playing_ = finishing_step_ = false;
  (view_ == View::Gpu ? gpu_ns_ : block_clock_) = std::clamp(action.time, 0.0, duration());
}

void Navigator::step_to(std::size_t index) {
  block_clock_ = block_->spans(selection_.warp)[index].start;
  finishing_step_ = true;
}

void Navigator::on(action::Step /*action*/) {
  playing_ = false;
  if (view_ == View::Gpu) {
    if (schedule_) gpu_ns_ = schedule_->change_after(selected_sm().value_or(0), gpu_ns_).value_or(duration());
  } else if (event_ && event_->id.index + 1 < block_->spans(selection_.warp).size()) {
    step_to(event_->id.index + 1);
  }
}

void Navigator::on(action::StepBack /*action*/) {
  playing_ = false;
  if (view_ == View::Gpu) {
    if (schedule_) gpu_ns_ = schedule_->change_before(selected_sm().value_or(0), gpu_ns_).value_or(0);
  } else if (event_) {
    step_to(std::max<std::size_t>(event_->id.index, 1) - 1);
  }
}

void Navigator::on(action::NextLaunch /*action*/) {
  if (selection_.launch < recording_->launches().size()) {
    on(action::SelectLaunch{selection_.launch + 1});
  } else {
    resume(true);
  }
}

void Navigator::on(action::RunToEnd /*action*/) { resume(false); }

void Navigator::on(action::CancelRun /*action*/) {
  if (!recording_->end()) commands_.emplace_back(Cancel{});
}

std::string describe(const Navigator& navigator) {
  constexpr std::array kStates{"starting", "running", "stopped", "finished", "failed", "cancelled"};
  const std::string& program = navigator.recording().info().program;
  std::string text = program.empty() ? "" : program + " | ";
  if (navigator.launch() != nullptr) {
    text += fmt::format("launch {}: {} | {} view | {} | ", navigator.selection().launch,
                        short_kernel_name(navigator.kernel().name), navigator.view() == View::Gpu ? "GPU" : "Block",
                        navigator.playing() ? "playing" : "paused");
  }
  const RunState state = navigator.run_state();
  return text + (!navigator.live() && state == RunState::Finished ? "recording" : kStates[static_cast<int>(state)]);
}

}  // namespace wg
