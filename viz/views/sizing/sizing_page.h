// The Sizing view: another shape for the launch, with its trial and a sweep.
#pragma once

#include "viz/views/sizing/shape_picture.h"
#include "viz/views/sizing/sweep_panel.h"
#include "viz/views/view_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class SizingPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
  void draw_facts(const Frame& frame, Rect& column) override;
  void draw_over_source(const Frame& frame, Rect area) override;

 private:
  ShapePicture picture_;
  SweepPanel sweep_;
  Scroll faults_;
};

}  // namespace wg::viz
