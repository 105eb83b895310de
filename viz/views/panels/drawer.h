// Where counters, costs, advice, tracks, launches and output wait until they are asked for.
#pragma once

#include <cstddef>
#include <utility>

#include "viz/model/panels/drawer_state.h"
#include "viz/views/frame.h"
#include "viz/views/panels/launch_list.h"
#include "viz/views/panels/output_panel.h"
#include "viz/views/panels/timeline.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class ViewPage;

class Drawer {
 public:
  [[nodiscard]] DrawerState state() const { return state_; }
  void set_state(DrawerState state) { state_ = state; }
  /// Opens it at the page, or closes it if that is the one in sight.
  void toggle(DrawerPage page) { state_ = {!shows(page), page}; }

  /// While it is open, cuts it off the right of `area`. `view` is the one that is shown.
  void draw(const Frame& frame, Rect& area, ViewPage& view);
  /// Cuts the button that opens and closes it off the right of `row`.
  void draw_button(const Frame& frame, Rect& row);
  void follow_keys();

 private:
  [[nodiscard]] bool shows(DrawerPage page) const { return state_.is_open && state_.page == page; }
  /// Whether the page is out of sight, and has advice or unread output.
  [[nodiscard]] bool has_news(const Frame& frame, DrawerPage page);
  void draw_tabs(const Frame& frame, Rect row);
  void draw_page(const Frame& frame, Rect area, ViewPage& view);

  DrawerState state_;
  Scroll launch_facts_;
  Scroll event_facts_;
  Timeline timeline_;
  LaunchList launches_;
  OutputPanel output_;
  /// The chunks of output, and the last one's bytes, when it was last in sight.
  std::pair<std::size_t, std::size_t> read_output_;
  LaunchHeadlines headlines_;
};

}  // namespace wg::viz
