// The Compare view: two launches side by side under one cursor, and their differences in figures and in words.
#pragma once

#include <array>
#include <utility>

#include "core/explain/comparison.h"
#include "viz/model/compare/reference.h"
#include "viz/views/compare/side_map.h"
#include "viz/views/view_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class ComparePage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw_facts(const Frame& frame, Rect& column) override;
  /// The right side is the frame's selection.
  void draw(const Frame& frame, Rect area) override;
  [[nodiscard]] bool hides_source() const override { return shows_arrays_; }
  void prepare(Navigator& navigator) override { reference_.follow(navigator); }
  void note_look(const Navigator& navigator, Place& place) const override;
  void take_look(Navigator& navigator, const Place& place) override;
  void set_earlier(const Recording* earlier) override;
  bool take_setting(const std::string& name, const std::string& value) override;

  /// The left side.
  [[nodiscard]] Reference& reference() { return reference_; }

 private:
  /// Only where there is a left side.
  [[nodiscard]] std::pair<ComparedLaunch, ComparedLaunch> sides(const Frame& frame) const;
  void draw_requests(const Frame& a, const Frame& b, Rect area);
  /// `title` is for the words under the figures.
  void draw_sides(const Frame& a_frame, const Frame& frame, Rect area, Rect title);
  void draw_choices(const Frame& frame, Rect& a_row, Rect& b_row);

  Reference reference_;
  std::array<Scroll, 2> stories_;
  /// In place of the schedules.
  bool shows_arrays_ = false;
  std::array<SideMap, 2> maps_;
};

}  // namespace wg::viz
