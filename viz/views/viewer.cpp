#include "viz/views/viewer.h"

#include <algorithm>
#include <utility>

#include "viz/views/findings/finding_list_panel.h"
#include "viz/views/findings/finding_picture.h"
#include "viz/views/panels/bottom_bar.h"
#include "viz/views/panels/notices.h"
#include "viz/views/panels/shortcuts.h"
#include "viz/views/sizing/trial_facts.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kBarHeight = 64;
constexpr float kHeadlineHeight = 72;
constexpr float kLeftWidth = 600;
/// Beside the open drawer, or when everything is drawn large.
constexpr float kNarrowLeftWidth = 520;
constexpr float kMinMiddleWidth = 860;
constexpr float kLargeZoom = 1.25F;

}  // namespace

Viewer::Viewer(const Recording& recording, bool live, const ViewList& views)
    : views_(&views), navigator_(recording, live, views) {
  pages_.reserve(views.entries().size());
  for (const ViewEntry& view : views.entries()) pages_.push_back(view.make());
}

void Viewer::set_earlier(const Recording* earlier) {
  for (const auto& each : pages_) each->set_earlier(earlier);
}

void Viewer::set_profiles(const std::vector<Device>& profiles) {
  for (const auto& each : pages_) each->set_profiles(profiles);
}

bool Viewer::has_room_for_all() const { return layout().width == ViewWidth::Middle && !is_large_; }

bool Viewer::needs_left_column() const {
  return navigator_.launch() == nullptr || (edits_ != nullptr && edits_->must_show());
}

bool Viewer::has_left_column() const {
  if (needs_left_column() || has_room_for_all()) return true;
  if (pages_[views_->index_of(navigator_.view())]->hides_source()) return false;
  return !drawer().is_open && (!is_large_ || layout().width == ViewWidth::Middle);
}

void Viewer::draw_left_column(const Frame& frame, Rect& area, bool interactive) {
  Canvas& canvas = frame.canvas;
  const float least = is_large_ || frame.is_drawer_open ? kNarrowLeftWidth : kLeftWidth;
  const float most = std::max(0.0F, area.w - least - kMinMiddleWidth);
  const Pointer anywhere = canvas.pointer(canvas.bounds());
  if (dragging_divider_) extra_left_width_ = anywhere.position.x - area.x - least - size::kGap / 2;
  const float extra =
      is_editing() && layout().width == ViewWidth::Middle ? most : std::clamp(extra_left_width_, 0.0F, most);
  Rect column = area.cut_left(least + extra);
  const Rect divider = area.cut_left(size::kGap);
  dragging_divider_ = anywhere.dragging && (dragging_divider_ || canvas.pointer(divider).grabbed);
  if (dragging_divider_ || canvas.pointer(divider).hovered) {
    canvas.fill(divider.centered(size::kLine, divider.h), frame.theme.accent);
  }

  if (welcome_ != nullptr) welcome_->draw(canvas, column);
  if (edits_ != nullptr) edits_->draw(frame, column, interactive);
  if (column.empty()) return;
  source_.draw(frame, column);
  shown_page().draw_over_source(frame, column);
}

void Viewer::draw_view(const Frame& frame, Rect area) {
  if (!fills_stage() && !layout().is_of_run && !navigator_.has_shape()) {
    draw_shapeless_launch(frame, area);
  } else if (navigator_.draws_finding()) {
    draw_finding_picture(frame, area);
  } else if (layout().needs_trace && navigator_.block() == nullptr) {
    draw_untraced_block(frame, area);
  } else {
    shown_page().prepare(navigator_);
    headline_text(frame.canvas, area.cut_top(kHeadlineHeight), shown_page().headline(frame));
    area.cut_top(size::kTight);
    shown_page().draw(frame, area);
  }
}

void Viewer::draw_launch(const Frame& frame, Rect area) {
  area = area.inset(size::kPad, 0);
  area.cut_bottom(size::kTight);
  draw_failure_banner(frame, area);
  draw_progress_banner(frame, area);
  // Such a view has no room to spare for a finding that it does not show.
  const bool tells_finding = !fills_stage() || navigator_.view() == View::Calculator;
  if (tells_finding) draw_finding_banner(frame, area);
  errors_.draw(frame, area, tells_finding);
  if (!fills_stage()) draw_trial_banner(frame, area);
  // Where the source cannot give way, the drawer lies over the right of the picture.
  const bool is_covered = drawer().is_open && !has_room_for_all() && needs_left_column();
  const Rect in_sight = is_covered ? area : frame.canvas.bounds();
  if (is_covered) area.w += kSideWidth;
  // A picture is drawn only as much larger as it has room to be.
  const Point room = layout().room;
  const double fit = is_large_ ? std::clamp(std::min(area.w / room.x, area.h / room.y), 1 / kLargeZoom, 1.0F) : 1;
  const Canvas::ThroughCamera through(frame.canvas, Camera(in_sight, {in_sight.x / fit, in_sight.y / fit}, fit));
  draw_view(frame, through.from_outer(area));
}

template <typename Draw>
void Viewer::with_frame(Canvas& canvas, bool shows_details, Draw draw) {
  std::vector<Action> actions;
  source_.set_linked(layout().links_source);
  draw(Frame{canvas, canvas.theme(), navigator_, actions, hover_, edits_ != nullptr ? &edits_->state() : nullptr,
             shows_details, is_alone_});
  for (const Action& action : actions) navigator_.apply(action);
}

void Viewer::draw_source(Canvas& canvas, Rect area, bool shows_cursor) {
  source_.set_bare(true, shows_cursor);
  with_frame(canvas, false, [&](const Frame& frame) { source_.draw(frame, area); });
}

void Viewer::draw_picture(Canvas& canvas, Rect area, bool shows_details) {
  hover_.last = std::exchange(hover_.next, std::nullopt);
  const Point room = layout().room;
  const Canvas::Zoom zoom(canvas, area, std::min(area.w / (room.x + 2 * size::kGap), area.h / room.y));
  const Rect inside = zoom.area().inset(size::kGap, 0);
  with_frame(canvas, shows_details, [&](const Frame& frame) { draw_view(frame, inside); });
}

Dialog Viewer::draw_alone(Canvas& canvas, bool interactive) {
  canvas.set_interactive(interactive);
  Rect area = canvas.bounds().inset(size::kGap);
  // Whoever sees the picture must still be told where its numbers come from.
  Rect foot = area.cut_bottom(size::kTextRow);
  draw_badge(canvas, foot, navigator_.recording(), navigator_.live());
  draw_picture(canvas, area, drawer().is_open);
  Dialog asked = Dialog::None;
  with_frame(canvas, false, [&](const Frame& frame) {
    if (interactive) asked = follow_keys(frame, *views_, typed_launch_, has_clicker_);
  });
  return asked;
}

Dialog Viewer::draw(Canvas& canvas, bool interactive) {
  if (is_alone_ && navigator_.launch() != nullptr) return draw_alone(canvas, interactive);
  hover_.last = std::exchange(hover_.next, std::nullopt);
  const bool is_under_menu = top_bar_.shows_menu();
  source_.set_bare(false, true);
  Dialog asked = Dialog::None;
  with_frame(canvas, drawer().is_open, [&](const Frame& frame) {
    const Canvas::Zoom zoom(canvas, canvas.bounds(), is_large_ ? kLargeZoom : 1);
    Rect area = zoom.area();
    const Rect top = area.cut_top(kBarHeight);
    area = area.inset(size::kGap);
    const Rect bottom = area.cut_bottom(kBarHeight);
    area.cut_bottom(size::kGap);

    canvas.set_interactive(interactive && !is_under_menu);
    const bool has_left = has_left_column();
    drawer_.draw(frame, area, shown_page());
    if (has_left) draw_left_column(frame, area, interactive && !is_under_menu);
    if (!has_left && interactive && edits_ != nullptr) edits_->follow_keys(frame);
    const bool has_subject =
        navigator_.launch() != nullptr || (layout().is_of_run && !navigator_.timeline().calls.empty());
    has_subject ? draw_launch(frame, area) : draw_run_card(frame, area);
    draw_bottom_bar(frame, bottom, drawer_, typed_launch_);
    canvas.set_interactive(interactive);
    asked = top_bar_.draw(frame, top, *views_, drawer_, has_lesson_);

    const bool is_typing = has_left && edits_ != nullptr && edits_->has_keys();
    if (!interactive || is_typing || asked != Dialog::None) return;
    drawer_.follow_keys();
    if (!is_under_menu || !top_bar_.follow_keys()) asked = follow_keys(frame, *views_, typed_launch_, has_clicker_);
  });
  return asked;
}

}  // namespace wg::viz
