#include "viz/model/run_control.h"

#include <algorithm>

namespace wg {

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
  if (recording_->end()) target_launch_ = 0;
  if (target_launch_ == 0 || !can_resume()) return;
  const Launch& launch = recording_->launches()[*recording_->stopped_at() - 1];
  if (launch.begin.launch >= target_launch_ || breaks_at(launch)) {
    target_launch_ = 0;
  } else {
    resume(true);
  }
}

void RunControl::toggle(const Breakpoint& breakpoint) {
  if (breakpoints_.erase(breakpoint) == 0) breakpoints_.insert(breakpoint);
}

bool RunControl::breaks_at(const Launch& launch) const {
  return breakpoints_.contains(breakpoint_for(recording_->kernel_of(launch)));
}

void RunControl::want_trace(const Launch& launch, std::uint64_t block, bool may_rerun) {
  const TraceBlock wanted{.launch = launch.begin.launch, .block = block};
  if (can_resume() && recording_->stopped_at() == wanted.launch) {
    if (!launch.counts || std::exchange(asked_of_engine_, wanted) == wanted) return;
    answered_at_stop_ = std::max(answered_at_stop_, recording_->stops()) + 1;
    requests_.commands.emplace_back(wanted);
  } else if (may_rerun && can_rerun(launch) && std::exchange(asked_of_rerun_, wanted) != wanted) {
    requests_.rerun = wanted;
  }
}

TraceWait RunControl::wait_for(std::uint32_t launch, std::uint64_t block) const {
  const TraceBlock wanted{.launch = launch, .block = block};
  if (asked_of_rerun_ == wanted && !failed_reruns_.contains(launch)) return TraceWait::Rerun;
  const bool is_open =
      asked_of_engine_ == wanted && recording_->stopped_at() == launch && recording_->stops() < answered_at_stop_;
  return is_open ? TraceWait::Engine : TraceWait::None;
}

bool RunControl::can_rerun(const Launch& launch) const {
  return live_ && (launch.ended || recording_->end()) && launch.input_checksum &&
         !failed_reruns_.contains(launch.begin.launch);
}

void RunControl::cancel_rerun() {
  asked_of_rerun_.reset();
  requests_.rerun.reset();
  requests_.ends_rerun = true;
}

std::string RunControl::rerun_failure(std::uint32_t launch) const {
  const auto found = failed_reruns_.find(launch);
  return found == failed_reruns_.end() ? "" : found->second;
}

}  // namespace wg
