#include "viz/model/sizing/trial_choice.h"

#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {

void TrialChoice::on(action::SelectTrial action, NavigatorParts& parts) {
  if (!sizing_) return;
  const auto& trials = parts.recording->trials();
  const auto trial = trials.find(action.trial);
  if (action.trial == 0) {
    sizing_->open(sizing_->own());
  } else if (trial != trials.end() && trial->second.ended) {
    if (const std::uint32_t of = trial->second.begin.trial->of_launch; of != parts.selection().launch)
      parts.selector.on(action::SelectLaunch{of}, parts);
    sizing_->open(trial->second);
  }
}

void TrialChoice::on(const action::Resize& action, NavigatorParts& /*parts*/) {
  if (sizing_) sizing_->apply(action);
}

void TrialChoice::on(action::StepSize action, NavigatorParts& /*parts*/) {
  if (sizing_) sizing_->apply(action);
}

void TrialChoice::on(const action::Calculate& action, NavigatorParts& /*parts*/) {
  if (sizing_) sizing_->set_calculator(action.needs);
}

void TrialChoice::on(action::StepCalculator action, NavigatorParts& /*parts*/) {
  if (sizing_) sizing_->step_calculator(action.step);
}

void TrialChoice::on(action::ToggleSweep /*action*/, NavigatorParts& parts) {
  if (!sizing_) return;
  parts.view.switch_to(View::Sizing);
  if (sizing_->sweeps_constant()) {
    parts.control.want_constant({});
  } else {
    sizing_->toggle_sweep();
  }
}

void TrialChoice::start(const Launch& own, const NavigatorParts& parts) {
  sizing_.emplace(*parts.recording, own, parts.control.live());
}

void TrialChoice::follow_results(NavigatorParts& parts) {
  if (!sizing_) return;
  if (const Launch* result = sizing_->result(); result != nullptr && result != parts.launch())
    parts.selector.show(parts.selection().launch, result->begin.trial ? result->begin.launch : 0, parts);
  const View view = parts.view.info().id;
  sizing_->ask(parts.control, view == View::Map || view == View::Compare);
}

void TrialChoice::stop_sweep() {
  if (sizing_ && sizing_->sweeping()) sizing_->toggle_sweep();
}

}  // namespace wg::viz
