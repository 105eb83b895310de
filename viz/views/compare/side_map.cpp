#include "viz/views/compare/side_map.h"

#include <utility>

namespace wg::viz {

void SideMap::draw(const Frame& side, Rect area) {
  if (const LaunchPlace place = place_of(side.navigator); std::exchange(place_, place) != place) {
    page_ = std::make_unique<MapPage>();
    navigator_.emplace(*place.recording, false, side.navigator.views());
    navigator_->apply(action::SelectLaunch{place.launch});
    navigator_->apply(action::SelectTrial{place.trial});
    navigator_->apply(action::Pose{View::Map});
    navigator_->apply(action::ChoosePicture{MapPicture::Grid});
    navigator_->set_calm(true);
  }
  navigator_->sync();
  std::vector<Action> actions;
  page_->draw({side.canvas, side.theme, *navigator_, actions, side.hover, nullptr, false, true}, area);
  for (const Action& action : actions) {
    if (!std::holds_alternative<action::SelectLaunch>(action) &&
        !std::holds_alternative<action::DropBlockCorner>(action))
      navigator_->apply(action);
  }
}

}  // namespace wg::viz
