#include "viz/views/view_page.h"

#include "viz/views/panels/side_facts.h"

namespace wg::viz {

void ViewPage::draw_facts(const Frame& frame, Rect& column) { draw_usual_facts(frame, column); }

}  // namespace wg::viz
