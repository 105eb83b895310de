// The Timeline view: the host's side of the whole run.
#pragma once

#include "viz/model/timeline/array_states.h"
#include "viz/model/timeline/tracks_layout.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class TimelinePage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
  void draw_facts(const Frame& frame, Rect& column) override;

  void note_look(const Navigator& navigator, Place& place) const override;
  void take_look(Navigator& navigator, const Place& place) override;
  bool take_setting(const std::string& name, const std::string& value) override;

 private:
  std::uint64_t revision_ = 0;
  LaneList lanes_;
  float memories_height_ = 0;
  ArrayStates states_;
  TimeWindow window_;
};

}  // namespace wg::viz
