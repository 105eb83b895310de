// The Compare view: two launches side by side under one cursor, and their differences in figures and in words.
#pragma once

#include <array>
#include <utility>

#include "core/explain/comparison.h"
#include "viz/model/compare/reference.h"
#include "viz/views/view_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class ComparePage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw_facts(const Frame& frame, Rect& column) override;
  /// Side B is the frame's selection.
  void draw(const Frame& frame, Rect area) override;
  void prepare(Navigator& navigator) override { reference_.follow(navigator); }
  void note_look(const Navigator& navigator, Place& place) const override;
  void take_look(Navigator& navigator, const Place& place) override;
  void set_earlier(const Recording* earlier) override { reference_.set_earlier(earlier); }

  /// Side A.
  [[nodiscard]] Reference& reference() { return reference_; }

 private:
  /// Only where there is a side A.
  [[nodiscard]] std::pair<ComparedLaunch, ComparedLaunch> sides(const Frame& frame) const;
  void draw_requests(const Frame& a, const Frame& b, Rect area);
  /// `title` is for the words under the figures.
  void draw_schedules(const Frame& a_frame, const Frame& frame, Rect area, Rect title);
  void draw_choices(const Frame& frame, Rect& a_row, Rect& b_row);

  Reference reference_;
  std::array<Scroll, 2> stories_;
};

}  // namespace wg::viz
