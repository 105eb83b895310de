// The part of the Navigator that goes to a finding: at once to its block and thread, and to its event when the trace
// is there.
#pragma once

#include "viz/model/navigation/actions.h"
#include "viz/model/navigation/finding_list.h"

namespace wg::viz {

struct NavigatorParts;

class FindingFocus {
 public:
  void on(action::ShowFinding action, NavigatorParts& parts);
  void on(action::StepFinding action, NavigatorParts& parts);

  /// Call it before any action is carried out. Nearly all of them leave the finding's moment, though it stays open.
  void note(const Action& action);
  void follow_launch(const Recording& recording, const Launch& launch) { list_.update(recording, launch); }
  /// Goes on to the open finding's event, if it was waiting for the trace that is now there.
  void follow_trace(NavigatorParts& parts);

  [[nodiscard]] const FindingList& list() const { return list_; }
  [[nodiscard]] bool is_at_finding() const { return is_at_finding_; }
  [[nodiscard]] bool draws_finding() const;

 private:
  FindingList list_;
  bool is_at_finding_ = false;
  bool awaits_trace_ = false;
};

}  // namespace wg::viz
