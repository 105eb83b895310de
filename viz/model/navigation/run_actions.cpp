// The actions that RunControl carries out as a part of the Navigator.
#include <algorithm>
#include <cstdint>

#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/navigation/run_control.h"

namespace wg::viz {

void RunControl::on(action::NextLaunch /*action*/, NavigatorParts& parts) {
  if (const std::uint32_t launch = parts.selection().launch; launch < recording_->launches().size()) {
    parts.selector.on(action::SelectLaunch{launch + 1}, parts);
  } else {
    resume(true);
  }
}

void RunControl::on(action::Run /*action*/, NavigatorParts& parts) {
  if (breakpoints_.empty()) {
    resume(false);
    return;
  }
  const auto& launches = recording_->launches();
  const auto next = std::find_if(launches.begin() + parts.selection().launch, launches.end(),
                                 [&](const Launch& later) { return breaks_at(later); });
  parts.selector.on(action::SelectLaunch{next != launches.end() ? next->begin.launch : UINT32_MAX}, parts);
}

void RunControl::on(const action::ToggleBreakpoint& action, NavigatorParts& /*parts*/) {
  if (breakpoints_.erase(action.breakpoint) == 0) breakpoints_.insert(action.breakpoint);
}

void RunControl::on(action::CancelRun /*action*/, NavigatorParts& /*parts*/) { cancel(); }

void RunControl::on(action::CancelRerun /*action*/, NavigatorParts& parts) {
  is_measuring_ = false;
  cancel_rerun();
  parts.trials.stop_sweep();
  parts.selector.release_block(parts.launch());
}

bool RunControl::can_measure() const {
  return live_ && !is_measuring_ && !holds_trials_ && recording_->info().engine == "gpu" && recording_->end() &&
         recording_->end()->outcome == Outcome::Exited;
}

void RunControl::on(action::MeasureTimes /*action*/, NavigatorParts& parts) {
  if (!can_measure()) return;
  on(action::CancelRerun{}, parts);
  measuring_failure_.clear();
  requests_.measures_times = is_measuring_ = true;
}

void RunControl::note_measured(std::string failure) {
  is_measuring_ = false;
  measuring_failure_ = std::move(failure);
}

void RunControl::on(action::RunUnoptimised /*action*/, NavigatorParts& /*parts*/) { requests_.unoptimised_run = live_; }

void RunControl::on(const action::Save& action, NavigatorParts& /*parts*/) { requests_.save = action; }

}  // namespace wg::viz
