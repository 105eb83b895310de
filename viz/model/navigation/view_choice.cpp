#include "viz/model/navigation/view_choice.h"

#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {

void ViewChoice::switch_to(View view) {
  if (const ViewInfo* found = catalog_->find(view.word())) shown_ = found;
}

void ViewChoice::on(action::Show action, NavigatorParts& parts) {
  switch_to(action.view);
  parts.playhead.end_step();
  axis().enter(parts);
}

void ViewChoice::on(action::Pose action, NavigatorParts& parts) {
  switch_to(action.view);
  shown_->id == View::Map ? parts.settle() : parts.selector.drop_suggestion(parts);
  shown_->pose != nullptr ? shown_->pose(parts) : axis().pose(parts);
  parts.playhead.hold_still();
}

void ViewChoice::on(action::CompareRequests action, NavigatorParts& parts) {
  wants_requests_ = action.on;
  on(action::Show{shown_->request_axis != nullptr ? shown_->id : View::Compare}, parts);
}

}  // namespace wg::viz
