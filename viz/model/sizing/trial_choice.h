// The part of the Navigator that owns the shape being tried, and puts that shape's trial in the launch's place.
#pragma once

#include <optional>

#include "viz/model/navigation/actions.h"
#include "viz/model/sizing/sizing.h"

namespace wg::viz {

struct NavigatorParts;

class TrialChoice {
 public:
  /// None does anything until there is a launch.
  void on(action::SelectTrial action, NavigatorParts& parts);
  void on(const action::Resize& action, NavigatorParts& parts);
  void on(action::StepSize action, NavigatorParts& parts);
  void on(const action::Calculate& action, NavigatorParts& parts);
  void on(action::StepCalculator action, NavigatorParts& parts);
  void on(action::ToggleSweep action, NavigatorParts& parts);

  /// Starts from the shape of one of the program's own launches.
  void start(const Launch& own, const NavigatorParts& parts);
  /// Shows the shape's trial once there is one, and asks for the next that is wanted.
  void follow_results(NavigatorParts& parts);
  void stop_sweep();

  /// Only where there is a launch.
  [[nodiscard]] const Sizing& sizing() const { return *sizing_; }

 private:
  std::optional<Sizing> sizing_;
};

}  // namespace wg::viz
