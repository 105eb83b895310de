#include "viz/views/viewer.h"

#include "viz/views/arrays/element_facts.h"
#include "viz/views/block/block_view.h"
#include "viz/views/block/event_facts.h"
#include "viz/views/findings/finding_list_panel.h"
#include "viz/views/findings/finding_picture.h"
#include "viz/views/gpu/chip_picture.h"
#include "viz/views/gpu/fold_picture.h"
#include "viz/views/gpu/launch_facts.h"
#include "viz/views/memory/memory_view.h"
#include "viz/views/panels/notices.h"
#include "viz/views/panels/shortcuts.h"
#include "viz/views/panels/transport.h"
#include "viz/views/sizing/trial_facts.h"
#include "viz/views/warps/warps_view.h"

namespace wg::viz {
namespace {

constexpr float kTopBarHeight = 60;
constexpr float kLeftWidth = 576;
constexpr float kRightWidth = 384;
constexpr float kMinMiddleWidth = 820;
constexpr float kTimelineHeight = 240;
constexpr float kOutputHeight = 152;
/// The part of the GPU view's height that the grid and the block take.
constexpr float kGridShare = 0.49F;
constexpr float kLargeZoom = 1.25F;

bool is_wide(View view) { return view == View::Memory || view == View::Code; }
bool has_own_panels(View view) { return is_sizing(view) || view == View::Compare; }

/// The least room in which a view holds all that it draws.
Point room_for(View view) {
  if (has_own_panels(view)) return view == View::Calculator ? Point{1200, 830} : Point{1314, 1000};
  return view == View::Memory ? Point{1290, 574} : Point{900, 720};
}

}  // namespace

void Viewer::draw_left_column(const Frame& frame, Rect& area, bool interactive) {
  Canvas& canvas = frame.canvas;
  const float most = std::max(0.0F, area.w - kLeftWidth - kRightWidth - kMinMiddleWidth);
  const Pointer anywhere = canvas.pointer(canvas.bounds());
  if (dragging_divider_) extra_left_width_ = anywhere.position.x - area.x - kLeftWidth - size::kGap / 2;
  Rect column = area.cut_left(kLeftWidth + std::clamp(extra_left_width_, 0.0F, most) +
                              (is_editing() && !is_large_ ? kRightWidth : 0));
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
  veil_if_stale(frame, column);
}

void Viewer::draw_side(const Frame& frame, Rect area) {
  const FindingList& findings = navigator_.findings();
  // The event at the cursor is then some other one.
  const bool lacks_event = navigator_.draws_finding() && !findings.event(findings.moment_index());
  if (!navigator_.inside_block() || navigator_.event() == nullptr || lacks_event) {
    launch_facts_.column(frame.canvas, area, [&](Rect& column) { draw_launch_facts(frame, column); });
    return;
  }
  const std::optional<Element>& element = frame.selection().element;
  event_facts_.column(frame.canvas, area, [&](Rect& column) {
    if (navigator_.view() == View::Data && element) {
      draw_element_facts(frame, column, arrays_.matrix_width(frame, element->array));
    } else {
      const bool alerts_lead = navigator_.draws_finding();
      if (alerts_lead) draw_alerts(frame, column);
      draw_event_facts(frame, column);
      if (!alerts_lead) draw_alerts(frame, column);
    }
  });
}

void Viewer::draw_view(const Frame& frame, Rect area) {
  const View view = navigator_.view();
  if (navigator_.draws_finding()) {
    draw_finding_picture(frame, area);
  } else if (view == View::Gpu) {
    const Rect top = area.cut_top(area.h * kGridShare);
    grid_.draw(frame, top.span(0, 0.47F));
    draw_fold_picture(frame, top.span(0.5F, 1));
    draw_chip_picture(frame, area);
  } else if (view == View::Memory) {
    draw_memory_view(frame, area);
  } else if (view == View::Code) {
    code_.draw(frame, area.inset(-size::kGap, 0));
  } else if (navigator_.block() == nullptr) {
    draw_untraced_block(frame, area);
  } else if (view == View::Block) {
    draw_block_view(frame, area, shares_);
  } else if (view == View::Warps) {
    draw_warps_view(frame, area);
  } else {
    arrays_.draw(frame, area);
  }
}

void Viewer::draw_launch(const Frame& frame, Rect area) {
  if (navigator_.view() != View::Sizing && navigator_.view() != View::Compare) draw_finding_banner(frame, area);
  if (is_sizing(navigator_.view())) {
    sizing_.draw(frame, area, kRightWidth);
    return;
  }
  if (navigator_.view() == View::Compare) {
    compare_.reference().follow(navigator_);
    compare_.draw(frame, area, edits_ != nullptr ? &edits_->state() : nullptr);
    return;
  }
  draw_trial_banner(frame, area);
  if (!is_large_ && !is_editing()) timeline_.draw(frame, area.cut_bottom(kTimelineHeight), kRightWidth);
  if (!is_large_) area.cut_bottom(size::kGap);
  if (!is_large_ && !is_editing() && (!is_wide(navigator_.view()) || !navigator_.has_shape())) {
    draw_side(frame, panel(frame.canvas, area.cut_right(kRightWidth)));
    area.cut_right(size::kGap);
  }
  area = area.inset(size::kGap, 0);
  area.cut_bottom(size::kTight);
  draw_failure_banner(frame, area);
  draw_progress_banner(frame, area);
  if (navigator_.has_shape()) {
    draw_view(frame, area);
  } else {
    draw_shapeless_launch(frame, area);
  }
}

template <typename Draw>
void Viewer::with_frame(Canvas& canvas, Draw draw) {
  std::vector<Action> actions;
  draw(Frame{canvas, canvas.theme(), navigator_, actions, hover_});
  for (const Action& action : actions) navigator_.apply(action);
}

void Viewer::draw_source(Canvas& canvas, Rect area, bool shows_cursor) {
  source_.set_bare(true, shows_cursor);
  with_frame(canvas, [&](const Frame& frame) { source_.draw(frame, area); });
}

void Viewer::draw_picture(Canvas& canvas, Rect area) {
  hover_.last = std::exchange(hover_.next, std::nullopt);
  const Point room = room_for(navigator_.view());
  const Canvas::Zoom zoom(canvas, area, std::min(area.w / room.x, area.h / room.y));
  with_frame(canvas, [&](const Frame& frame) {
    if (has_own_panels(navigator_.view())) {
      draw_launch(frame, zoom.area());
    } else if (navigator_.has_shape()) {
      draw_view(frame, zoom.area().inset(size::kGap, 0));
    } else {
      draw_shapeless_launch(frame, zoom.area());
    }
  });
}

Dialog Viewer::draw(Canvas& canvas, bool interactive) {
  hover_.last = std::exchange(hover_.next, std::nullopt);
  canvas.set_interactive(interactive);
  source_.set_bare(false, true);
  Dialog asked = Dialog::None;
  with_frame(canvas, [&](const Frame& frame) {
    const Canvas::Zoom zoom(canvas, canvas.bounds(), is_large_ ? kLargeZoom : 1);
    Rect area = zoom.area();
    asked = draw_top_bar(frame, area.cut_top(kTopBarHeight), has_lesson_);
    area = area.inset(size::kGap);
    if (is_large_ && navigator_.launch() != nullptr && !has_own_panels(navigator_.view())) {
      draw_transport(frame, area.cut_bottom(size::kControl));
      area.cut_bottom(size::kGap);
    }
    const View view = navigator_.view();
    const bool has_left_column = !is_large_ || is_editing() || !(is_wide(view) || has_own_panels(view));
    if (has_left_column) draw_left_column(frame, area, interactive);
    if (navigator_.launch() != nullptr) {
      draw_launch(frame, area);
    } else {
      draw_run_card(frame, area);
    }
    const bool is_typing = has_left_column && edits_ != nullptr && edits_->has_keys();
    if (interactive && !is_typing && asked == Dialog::None) asked = follow_keys(frame, typed_launch_, has_clicker_);
  });
  return asked;
}

}  // namespace wg::viz
