#include "viz/model/navigation/bookmark.h"

#include <cmath>

#include "viz/model/geometry.h"
#include "viz/model/playback/pace.h"

namespace wg::viz {

Bookmark::Bookmark(const Navigator& navigator)
    : launch_(navigator.selection().launch),
      view_(navigator.view()),
      selection_(navigator.selection()),
      breakpoints_(navigator.control().breakpoints()),
      share_(fraction(navigator.time(), navigator.duration())),
      speed_steps_(std::ilogb(navigator.speed())),
      playing_(navigator.playing()),
      interleaves_(navigator.interleaves()) {
  if (navigator.has_shape()) block_ = navigator.launch()->begin.grid.position_of(selection_.block);
  if (!navigator.view_info().axis->is_inside_block() || navigator.event() == nullptr) return;
  const EventId id = navigator.event()->id;
  const Span span = navigator.block()->order().spans(id.warp)[id.index];
  event_ = id.index;
  phase_ = std::min<double>(fraction(navigator.time() - span.start, span.end - span.start), kEndPhase);
}

bool Bookmark::is_reached(const Recording& recording) const {
  return recording.end() || recording.launches().size() > launch_ || recording.stopped_at() == launch_;
}

void Bookmark::follow(const Bookmark& from, const Bookmark& to) {
  const auto take = [&](auto Bookmark::* field) {
    if (from.*field != to.*field) this->*field = to.*field;
  };
  take(&Bookmark::view_);
  take(&Bookmark::block_);
  take(&Bookmark::breakpoints_);
  take(&Bookmark::speed_steps_);
  take(&Bookmark::interleaves_);
  if (from.selection_.thread() == to.selection_.thread()) return;
  selection_.warp = to.selection_.warp;
  selection_.lane = to.selection_.lane;
}

void Bookmark::restore(Navigator& navigator) const {
  navigator.apply(action::SelectLaunch{launch_});
  navigator.apply(action::Show{view_.value_or(navigator.views().first().id)});
  navigator.apply(action::ChangeSpeed{speed_steps_});
  for (const Breakpoint& breakpoint : breakpoints_) navigator.apply(action::ToggleBreakpoint{breakpoint});
  if (selection_.launch == 0 || !navigator.has_shape()) return;
  const Dim3 grid = navigator.launch()->begin.grid;
  navigator.apply(action::SelectBlock{
      grid.index_of({std::min(block_.x, grid.x - 1), std::min(block_.y, grid.y - 1), std::min(block_.z, grid.z - 1)})});
  navigator.apply(action::SelectThread{selection_.warp, selection_.lane});
  navigator.apply(action::SelectElement{selection_.element});

  double time = share_ * navigator.duration();
  if (event_ && navigator.event() != nullptr) {
    const std::span<const Span> spans = navigator.block()->order().spans(navigator.selection().warp);
    const Span span = spans[std::min(*event_, spans.size() - 1)];
    time = std::lerp(span.start, span.end, phase_);
  }
  navigator.apply(action::Seek{time});
  if (interleaves_) navigator.apply(action::ToggleInterleaving{});
  if (playing_) navigator.apply(action::TogglePlay{});
}

}  // namespace wg::viz
