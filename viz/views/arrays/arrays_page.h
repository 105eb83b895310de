// The Arrays view, as the Viewer and lessons know it.
#pragma once

#include "viz/views/arrays/arrays_view.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class ArraysPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
  void draw_facts(const Frame& frame, Rect& column) override;
  void note_look(const Navigator& navigator, Place& place) const override;
  void take_look(Navigator& navigator, const Place& place) override;

 private:
  ArraysView arrays_;
};

}  // namespace wg::viz
