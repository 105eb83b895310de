#include "viz/views/lessons/lesson_look.h"

#include "viz/model/lessons/lesson_place.h"

namespace wg::viz {
namespace {

void note_side_a(const Navigator& side, const Recording& recording, Place& place) {
  if (&side.recording() != &recording)
    throw LessonError("A step cannot compare with the run before an edit. Make a step of each run.");
  place.against = side.selection().launch;
  if (side.selection().trial == 0) return;
  place.against_shape = side.launch()->begin.block;
  if (trial_with(recording, place.against, *place.against_shape) != side.selection().trial)
    throw LessonError(kOnlyNewestTrial);
}

}  // namespace

Place place_on_screen(Viewer& viewer) {
  const Navigator& navigator = viewer.navigator();
  Place place = place_at(navigator);
  if (navigator.view() == View::Data && navigator.block() != nullptr) place.arrays = viewer.arrays().look(navigator);
  if (navigator.view() == View::Calculator) place.calculator_gpu = viewer.calculator().profile_name();
  if (const Navigator* side = viewer.reference().navigator(); navigator.view() == View::Compare && side != nullptr)
    note_side_a(*side, navigator.recording(), place);
  return place;
}

void take_look(Viewer& viewer, const Place& place) {
  Navigator& navigator = viewer.navigator();
  const Recording& recording = navigator.recording();
  viewer.arrays().set_look(navigator, place.arrays);
  viewer.calculator().choose_profile(place.calculator_gpu);
  if (place.against != 0) {
    viewer.reference().keep({&recording, place.against,
                             place.against_shape ? trial_with(recording, place.against, *place.against_shape) : 0});
  }
  if (navigator.view() != View::Compare || !place.at) return;
  // Only now is the timeline long enough for both sides.
  viewer.reference().follow(navigator);
  navigator.apply(action::Seek{*place.at * navigator.duration()});
}

}  // namespace wg::viz
