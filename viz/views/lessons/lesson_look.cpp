#include "viz/views/lessons/lesson_look.h"

#include <fmt/format.h>

#include "core/lesson/link.h"
#include "viz/model/lessons/lesson_place.h"

namespace wg::viz {

Place place_on_screen(Viewer& viewer) {
  Place place = place_at(viewer.navigator());
  viewer.page(viewer.navigator().view()).note_look(viewer.navigator(), place);
  return place;
}

void take_look(Viewer& viewer, const Place& place) {
  Navigator& navigator = viewer.navigator();
  // Each view is set, since the class may go on from the step to explore any of them.
  for (const ViewInfo& view : navigator.views().all()) viewer.page(view.id).take_look(navigator, place);
  for (const auto& [name, value] : place.settings) {
    if (!viewer.page(navigator.view()).take_setting(name, value))
      throw LessonError(fmt::format("the view `{}` has no setting `{}`", place.view, name));
  }
}

void follow_link(Viewer& viewer, std::string_view link) {
  try {
    const Place place = place_of_link(link);
    go_to(viewer.navigator(), place);
    take_look(viewer, place);
  } catch (const LessonError& error) {
    refuse_link(error);
  }
}

}  // namespace wg::viz
