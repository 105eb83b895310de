#include "viz/model/navigation/run_control.h"

#include <algorithm>

namespace wg::viz {

Breakpoint breakpoint_for(const Kernel& kernel) {
  return {{kernel.file, kernel.line}, kernel.file < 0 ? kernel.name : ""};
}

bool RunControl::can_resume() const {
  return live_ && recording_->stopped_at() && *recording_->stopped_at() != resumed_launch_;
}

void RunControl::resume(bool stop_again) {
  if (!can_resume()) return;
  resumed_launch_ = *recording_->stopped_at();
  requests_.commands.emplace_back(Resume{.stop_again = stop_again});
}

void RunControl::cancel() {
  if (!recording_->end()) requests_.commands.emplace_back(Cancel{});
}

void RunControl::run_to(std::uint32_t launch) {
  if (!live_ || recording_->end()) return;
  target_launch_ = launch;
  resume(true);
}

void RunControl::sync() {
  follow_answers();
  if (awaited_trial_) {
    const auto trial = recording_->trials().find(awaited_trial_->trial);
    const bool has_come = trial != recording_->trials().end() && trial->second.ended;
    const bool is_answered = awaits_rerun_trial_ ? has_come : recording_->stops() >= answered_at_stop_;
    if (is_answered && !has_come) refused_launch_ = awaited_trial_->launch;
    if (is_answered || (!awaits_rerun_trial_ && recording_->end())) awaited_trial_.reset();
  }
  if (recording_->end()) target_launch_ = 0;
  if (target_launch_ == 0 || !can_resume()) return;
  const Launch& launch = recording_->launches()[*recording_->stopped_at() - 1];
  if (launch.begin.launch >= target_launch_ || breaks_at(launch)) {
    target_launch_ = 0;
  } else {
    resume(true);
  }
}

bool RunControl::breaks_at(const Launch& launch) const {
  return breakpoints_.contains(breakpoint_for(recording_->kernel_of(launch)));
}

void RunControl::want_trace(const Launch& launch, std::uint64_t block, bool may_rerun) {
  const TraceBlock wanted{.launch = launch.begin.launch, .block = block};
  if (is_constant_trial(launch)) return;
  if (is_stopped_at(own_number(launch))) {
    if (launch.counts && std::exchange(asked_of_engine_, wanted) != wanted) send_to_engine(wanted);
  } else if (may_rerun && can_rerun(launch) && asked_of_rerun_ != wanted) {
    rerun_for(own_number(launch));
    requests_.rerun = asked_of_rerun_ = wanted;
  }
}

void RunControl::send_to_engine(Command command) {
  answered_at_stop_ = std::max(answered_at_stop_, recording_->stops()) + 1;
  requests_.commands.push_back(std::move(command));
}

void RunControl::rerun_for(std::uint32_t launch) {
  if (std::exchange(rerun_launch_, launch) == launch) return;
  requests_.rerun = asked_of_rerun_ = std::nullopt;
  requests_.rerun_trial.reset();
  if (awaits_rerun_trial_) awaited_trial_.reset();
  requests_.rerun_steps.reset();
  requests_.rerun_cells.reset();
  if (awaited_steps_.from == TraceWait::Rerun) forget_awaited_steps();
  if (awaited_cells_.from == TraceWait::Rerun) forget_awaited_cells();
}

bool RunControl::can_try(const Launch& launch) const {
  if (!live_ || !launch.counts || refused_launch_ == launch.begin.launch) return false;
  return (!launch.ended && !recording_->end()) || can_rerun(launch);
}

bool RunControl::is_ready_to_try(const Launch& launch) const {
  const bool is_busy = awaited_trial_ && awaited_trial_->launch == launch.begin.launch;
  return can_try(launch) && !is_busy && !holds_trials_ && (is_stopped_at(launch.begin.launch) || can_rerun(launch));
}

void RunControl::try_shape(TryShape shape) {
  while (recording_->trials().contains(next_trial_)) ++next_trial_;
  shape.trial = next_trial_++;
  awaits_rerun_trial_ = !is_stopped_at(shape.launch);
  if (awaits_rerun_trial_) {
    rerun_for(shape.launch);
    requests_.rerun_trial = shape;
  } else {
    send_to_engine(shape);
  }
  awaited_trial_ = shape;
}

TraceWait RunControl::wait_for(std::uint32_t launch, std::uint64_t block) const {
  const TraceBlock wanted{.launch = launch, .block = block};
  if (asked_of_rerun_ == wanted && !failed_reruns_.contains(rerun_launch_)) return TraceWait::Rerun;
  const bool is_open =
      asked_of_engine_ == wanted && recording_->stopped_at() && recording_->stops() < answered_at_stop_;
  return is_open ? TraceWait::Engine : TraceWait::None;
}

bool RunControl::can_rerun(const Launch& launch) const {
  const Launch& own = recording_->launches()[own_number(launch) - 1];
  return live_ && !is_constant_trial(launch) && (own.ended || recording_->end()) && own.input_checksum &&
         !failed_reruns_.contains(own.begin.launch);
}

void RunControl::cancel_rerun() {
  rerun_for(0);
  requests_.ends_rerun = true;
}

void RunControl::note_rerun_failed(std::uint32_t launch, std::string reason) {
  failed_reruns_[launch] = std::move(reason);
  if (launch == rerun_launch_) rerun_for(0);
}

std::string RunControl::rerun_failure(std::uint32_t launch) const {
  const auto found = failed_reruns_.find(launch);
  return found == failed_reruns_.end() ? "" : found->second;
}

}  // namespace wg::viz
