// The Compare view: two launches side by side under one cursor, and their differences in figures and in words.
#pragma once

#include "viz/model/compare/reference.h"
#include "viz/model/panels/edits.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class CompareView {
 public:
  [[nodiscard]] Reference& reference() { return reference_; }
  /// Side B is the frame's selection. The reference must have followed it. `edits` may be null.
  void draw(const Frame& frame, Rect area, const EditState* edits);

 private:
  void draw_requests(const Frame& a, const Frame& b, Rect area) const;
  void draw_choices(const Frame& frame, Rect& a_row, Rect& b_row);

  Reference reference_;
  Scroll figures_;
  Scroll words_;
};

}  // namespace wg::viz
