// The whole window for one recording: lays out the panels and carries out what they ask for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "viz/model/navigation/navigator.h"
#include "viz/views/findings/error_banner.h"
#include "viz/views/panels/drawer.h"
#include "viz/views/panels/edit_panel.h"
#include "viz/views/panels/source_panel.h"
#include "viz/views/panels/top_bar.h"
#include "viz/views/panels/welcome.h"
#include "viz/views/view_list.h"

namespace wg::viz {

class Viewer {
 public:
  /// The recording and the views must outlive the viewer.
  Viewer(const Recording& recording, bool live, const ViewList& views = built_in_views());

  [[nodiscard]] Navigator& navigator() { return navigator_; }
  [[nodiscard]] const Navigator& navigator() const { return navigator_; }

  /// The run before the last edit, to compare with; null for none. It must last until this is called again.
  void set_earlier(const Recording* earlier);
  /// The GPUs that the occupancy calculator offers besides the run's own.
  void set_profiles(const std::vector<Device>& profiles);

  /// It goes above the source, and must outlive the viewer's last frame.
  void set_edit_panel(EditPanel* edits) { edits_ = edits; }

  /// It goes below the source, and must outlive the next frame. Null for none.
  void set_welcome(Welcome* welcome) { welcome_ = welcome; }

  /// Draws one frame, and obeys the mouse and keys if `interactive`. Returns the dialog that the user asked for.
  Dialog draw(Canvas& canvas, bool interactive);
  /// Everything is drawn larger, and the panels that then have no room are left out.
  void set_large(bool large) { is_large_ = large; }
  /// The picture is drawn without the panels around it. The keys still work.
  void set_alone(bool alone) { is_alone_ = alone; }
  [[nodiscard]] DrawerState drawer() const { return drawer_.state(); }
  void set_drawer(DrawerState state) { drawer_.set_state(state); }
  [[nodiscard]] bool shows_menu() const { return top_bar_.shows_menu(); }
  /// Page Up and Page Down, which are all that a clicker sends, then take single steps.
  void set_has_clicker(bool has_clicker) { has_clicker_ = has_clicker; }
  /// Whether a lesson waits to be gone back to.
  void set_has_lesson(bool has_lesson) { has_lesson_ = has_lesson; }

  /// The two panels of a lesson's step. Both need a launch, and the picture is made as large as `area` allows.
  /// A lesson has no drawer and its words may point at any figure, so it has the details drawn.
  void draw_source(Canvas& canvas, Rect area, bool shows_cursor);
  void draw_picture(Canvas& canvas, Rect area, bool shows_details = true);

  /// Of the view that is shown.
  [[nodiscard]] const ViewLayout& layout() const { return views_->entry(navigator_.view()).layout; }
  /// Throws std::out_of_range if the viewer has no such view.
  [[nodiscard]] ViewPage& page(View view) { return *pages_[views_->index_of(view)]; }

 private:
  /// Calls `draw` with a frame, and carries out what it asked for.
  template <typename Draw>
  void with_frame(Canvas& canvas, bool shows_details, Draw draw);
  [[nodiscard]] ViewPage& shown_page() { return page(navigator_.view()); }
  [[nodiscard]] bool fills_stage() const { return layout().width == ViewWidth::Stage; }
  [[nodiscard]] bool is_editing() const { return edits_ != nullptr && edits_->is_editing(); }
  /// For the source, the view and the drawer, side by side.
  [[nodiscard]] bool has_room_for_all() const;
  /// Whether it may not give way.
  [[nodiscard]] bool needs_left_column() const;
  [[nodiscard]] bool has_left_column() const;
  void draw_left_column(const Frame& frame, Rect& area, bool interactive);
  void draw_launch(const Frame& frame, Rect area);
  [[nodiscard]] Dialog draw_alone(Canvas& canvas, bool interactive);
  /// With its headline.
  void draw_view(const Frame& frame, Rect area);

  const ViewList* views_;
  /// One for each of the views, in their order.
  std::vector<std::unique_ptr<ViewPage>> pages_;
  Navigator navigator_;
  EditPanel* edits_ = nullptr;
  Welcome* welcome_ = nullptr;
  TopBar top_bar_;
  SourcePanel source_;
  ErrorBanner errors_;
  Drawer drawer_;
  Hover hover_;
  /// The digits of a launch number that is being typed.
  std::string typed_launch_;
  float extra_left_width_ = 0;
  bool dragging_divider_ = false;
  bool is_large_ = false;
  bool is_alone_ = false;
  bool has_clicker_ = false;
  bool has_lesson_ = false;
};

}  // namespace wg::viz
