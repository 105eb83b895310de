#include "viz/views/arrays/arrays_page.h"

#include "viz/model/playback/block_axis.h"
#include "viz/views/arrays/element_facts.h"
#include "viz/views/panels/side_facts.h"

namespace wg::viz {

ViewEntry ArraysPage::entry() {
  return {.info = {.id = View::Data, .name = "Arrays", .key = 'A', .help = "Arrays view", .axis = &block_axis()},
          .layout = {.needs_trace = true, .is_under_more = true},
          .make = make_page<ArraysPage>};
}

void ArraysPage::draw(const Frame& frame, Rect area) { arrays_.draw(frame, area); }

void ArraysPage::draw_facts(const Frame& frame, Rect& column) {
  const std::optional<Element>& element = frame.selection().element;
  if (element && tells_of_event(frame.navigator)) {
    draw_element_facts(frame, column, arrays_.matrix_width(frame, element->array));
  } else {
    ViewPage::draw_facts(frame, column);
  }
}

void ArraysPage::note_look(const Navigator& navigator, Place& place) const {
  if (navigator.block() != nullptr) place.arrays = arrays_.look(navigator);
}

void ArraysPage::take_look(Navigator& navigator, const Place& place) { arrays_.set_look(navigator, place.arrays); }

}  // namespace wg::viz
