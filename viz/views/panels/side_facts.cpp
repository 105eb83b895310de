#include "viz/views/panels/side_facts.h"

#include "viz/views/block/event_facts.h"
#include "viz/views/gpu/launch_facts.h"
#include "viz/views/panels/notices.h"

namespace wg::viz {

bool tells_of_event(const Navigator& navigator) {
  const FindingList& findings = navigator.findings();
  // The event at the cursor is then some other one.
  const bool lacks_event = navigator.draws_finding() && !findings.event(findings.moment_index());
  return navigator.inside_block() && navigator.event() != nullptr && !lacks_event;
}

void draw_usual_facts(const Frame& frame, Rect& column) {
  if (!tells_of_event(frame.navigator)) {
    draw_launch_facts(frame, column);
    return;
  }
  const bool alerts_lead = frame.navigator.draws_finding();
  if (alerts_lead) draw_alerts(frame, column);
  draw_event_facts(frame, column);
  if (!alerts_lead) draw_alerts(frame, column);
}

}  // namespace wg::viz
