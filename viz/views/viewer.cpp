#include "viz/views/viewer.h"

#include <algorithm>
#include <utility>

#include "viz/views/findings/finding_list_panel.h"
#include "viz/views/findings/finding_picture.h"
#include "viz/views/panels/notices.h"
#include "viz/views/panels/shortcuts.h"
#include "viz/views/panels/side_facts.h"
#include "viz/views/panels/transport.h"
#include "viz/views/sizing/trial_facts.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kTopBarHeight = 60;
constexpr float kLeftWidth = 576;
constexpr float kMinMiddleWidth = 820;
constexpr float kTimelineHeight = 240;
constexpr float kOutputHeight = 152;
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

void Viewer::draw_left_column(const Frame& frame, Rect& area, bool interactive) {
  Canvas& canvas = frame.canvas;
  const float most = std::max(0.0F, area.w - kLeftWidth - kSideWidth - kMinMiddleWidth);
  const Pointer anywhere = canvas.pointer(canvas.bounds());
  if (dragging_divider_) extra_left_width_ = anywhere.position.x - area.x - kLeftWidth - size::kGap / 2;
  Rect column = area.cut_left(kLeftWidth + std::clamp(extra_left_width_, 0.0F, most) +
                              (is_editing() && !is_large_ ? kSideWidth : 0));
  const Rect divider = area.cut_left(size::kGap);
  dragging_divider_ = anywhere.dragging && (dragging_divider_ || canvas.pointer(divider).clicked);
  if (dragging_divider_ || canvas.pointer(divider).hovered) {
    canvas.fill(divider.centered(size::kLine, divider.h), frame.theme.accent);
  }

  if (!is_large_) {
    launches_.draw(frame, column, typed_launch_);
    column.cut_top(size::kGap);
    output_.draw(frame, column.cut_bottom(kOutputHeight));
    column.cut_bottom(size::kGap);
  }
  if (edits_ != nullptr) edits_->draw(frame, column, interactive);
  if (column.empty()) return;
  source_.draw(frame, column);
  shown_page().draw_over_source(frame, column);
}

void Viewer::draw_timeline(const Frame& frame, Rect area) {
  if (navigator_.axis().clock() != TimeAxis::Clock::Own) {
    timeline_.draw(frame, area, kSideWidth);
    return;
  }
  area = panel(frame.canvas, area);
  draw_transport(frame, area.cut_top(size::kControl));
  area.cut_top(size::kTight);
  shown_page().draw_tracks(frame, area);
}

void Viewer::draw_side(const Frame& frame, Rect area) {
  Scroll& scroll = tells_of_event(navigator_) ? event_facts_ : launch_facts_;
  scroll.column(frame.canvas, area, [&](Rect& column) { shown_page().draw_facts(frame, column); });
}

void Viewer::draw_view(const Frame& frame, Rect area) {
  if (!fills_stage() && !navigator_.has_shape()) {
    draw_shapeless_launch(frame, area);
  } else if (navigator_.draws_finding()) {
    draw_finding_picture(frame, area);
  } else if (layout().needs_trace && navigator_.block() == nullptr) {
    draw_untraced_block(frame, area);
  } else {
    shown_page().prepare(navigator_);
    shown_page().draw(frame, area);
  }
}

void Viewer::draw_launch(const Frame& frame, Rect area) {
  if (fills_stage()) {
    draw_view(frame, area);
    return;
  }
  draw_finding_banner(frame, area);
  draw_trial_banner(frame, area);
  if (!is_large_ && !is_editing()) draw_timeline(frame, area.cut_bottom(kTimelineHeight));
  if (!is_large_) area.cut_bottom(size::kGap);
  if (!is_large_ && !is_editing() && (layout().width == ViewWidth::Middle || !navigator_.has_shape())) {
    draw_side(frame, panel(frame.canvas, area.cut_right(kSideWidth)));
    area.cut_right(size::kGap);
  }
  area = area.inset(size::kGap, 0);
  area.cut_bottom(size::kTight);
  draw_failure_banner(frame, area);
  draw_progress_banner(frame, area);
  draw_view(frame, area);
}

template <typename Draw>
void Viewer::with_frame(Canvas& canvas, Draw draw) {
  std::vector<Action> actions;
  source_.set_linked(layout().links_source);
  draw(Frame{canvas, canvas.theme(), navigator_, actions, hover_, edits_ != nullptr ? &edits_->state() : nullptr});
  for (const Action& action : actions) navigator_.apply(action);
}

void Viewer::draw_source(Canvas& canvas, Rect area, bool shows_cursor) {
  source_.set_bare(true, shows_cursor);
  with_frame(canvas, [&](const Frame& frame) { source_.draw(frame, area); });
}

void Viewer::draw_picture(Canvas& canvas, Rect area) {
  hover_.last = std::exchange(hover_.next, std::nullopt);
  const Point room = layout().room;
  const Canvas::Zoom zoom(canvas, area, std::min(area.w / room.x, area.h / room.y));
  const Rect inside = fills_stage() || !navigator_.has_shape() ? zoom.area() : zoom.area().inset(size::kGap, 0);
  with_frame(canvas, [&](const Frame& frame) { draw_view(frame, inside); });
}

Dialog Viewer::draw(Canvas& canvas, bool interactive) {
  hover_.last = std::exchange(hover_.next, std::nullopt);
  canvas.set_interactive(interactive);
  source_.set_bare(false, true);
  Dialog asked = Dialog::None;
  with_frame(canvas, [&](const Frame& frame) {
    const Canvas::Zoom zoom(canvas, canvas.bounds(), is_large_ ? kLargeZoom : 1);
    Rect area = zoom.area();
    asked = draw_top_bar(frame, area.cut_top(kTopBarHeight), layout(), has_lesson_);
    area = area.inset(size::kGap);
    if (is_large_ && navigator_.launch() != nullptr && !fills_stage()) {
      draw_transport(frame, area.cut_bottom(size::kControl));
      area.cut_bottom(size::kGap);
    }
    const bool has_left_column = !is_large_ || is_editing() || layout().width == ViewWidth::Middle;
    if (has_left_column) draw_left_column(frame, area, interactive);
    if (navigator_.launch() != nullptr) {
      draw_launch(frame, area);
    } else {
      draw_run_card(frame, area);
    }
    const bool is_typing = has_left_column && edits_ != nullptr && edits_->has_keys();
    if (interactive && !is_typing && asked == Dialog::None)
      asked = follow_keys(frame, *views_, typed_launch_, has_clicker_);
  });
  return asked;
}

}  // namespace wg::viz
