// The part of the Navigator that owns the cursor, and whether and how it plays. The view's TimeAxis says where it goes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "viz/model/block/event_order.h"
#include "viz/model/navigation/actions.h"
#include "viz/model/playback/cursor.h"

namespace wg::viz {

class TimeAxis;
struct NavigatorParts;

class Playhead {
 public:
  void on(action::TogglePlay action, NavigatorParts& parts);
  void on(action::ChangeSpeed action, NavigatorParts& parts);
  void on(action::ToggleInterleaving action, NavigatorParts& parts);
  void on(action::Seek action, NavigatorParts& parts);
  void on(action::Step action, NavigatorParts& parts) { step(action.stride, 1, parts); }
  void on(action::StepBack action, NavigatorParts& parts) { step(action.stride, -1, parts); }
  void on(action::GoToEvent action, NavigatorParts& parts);
  void on(action::PoseAt action, NavigatorParts& parts);
  void on(action::RunToLine action, NavigatorParts& parts);

  /// By the time that has passed on the wall clock.
  void advance(double seconds, NavigatorParts& parts);
  /// As the Navigator's functions of these names.
  void keep_pace_with(const NavigatorParts& lead, NavigatorParts& parts);
  void keep_pace_with(const NavigatorParts& lead, EventId counterpart, NavigatorParts& parts);
  void set_calm(bool calm);
  void set_compared_duration(double duration) { compared_duration_ = duration; }

  /// After the selection has moved to another launch, and to another block; and before it moves to another warp.
  void start_launch(const NavigatorParts& parts);
  void start_block(const NavigatorParts& parts);
  void turn_to_warp(std::uint32_t warp, const NavigatorParts& parts);

  /// A step to a request plays on until its picture is complete. This cuts that short.
  void end_step() { is_finishing_step_ = false; }
  void pause() { playing_ = is_finishing_step_ = false; }
  /// Also goes back to following one warp, so that the selection stays too.
  void hold_still() { playing_ = is_finishing_step_ = interleaves_ = false; }
  /// Pauses at the start of an event, and finishes the step from there.
  void stop_at_event(double clock, const NavigatorParts& parts);
  /// Goes to where a still picture of the event says most, in its warp.
  void pose_at(EventId id, NavigatorParts& parts);
  /// Waits at the end of the timeline. Returns whether it is time to start over.
  bool rest(double seconds);

  [[nodiscard]] Cursor& cursor() { return cursor_; }
  [[nodiscard]] const Cursor& cursor() const { return cursor_; }
  /// The time on an axis that has a clock of its own. Unlike the cursor, it outlasts a change of launch.
  [[nodiscard]] double time_on(const TimeAxis& axis) const;
  void set_time_on(const TimeAxis& axis, double time) { own_times_[&axis] = time; }

  [[nodiscard]] bool playing() const { return playing_; }
  [[nodiscard]] bool is_finishing_step() const { return is_finishing_step_; }
  [[nodiscard]] bool animating(const NavigatorParts& parts) const;
  [[nodiscard]] bool interleaves() const { return interleaves_; }
  [[nodiscard]] bool is_calm() const { return is_calm_; }
  [[nodiscard]] double speed() const;
  [[nodiscard]] double played_seconds() const { return played_seconds_; }
  [[nodiscard]] double compared_duration() const { return compared_duration_; }

  /// The warp whose events steps go to; none for all warps in turn.
  [[nodiscard]] std::optional<std::uint32_t> followed_warp(const NavigatorParts& parts) const;
  /// While all warps are followed, the one whose turn it is.
  [[nodiscard]] std::optional<std::uint32_t> interleaved_warp(const NavigatorParts& parts) const;
  [[nodiscard]] std::size_t events_begun(const NavigatorParts& parts) const;
  /// From the current event, which there must be, until the next that a step would go to.
  [[nodiscard]] Span event_span(const NavigatorParts& parts) const;
  /// How far the cursor is through that, from 0 to 1.
  [[nodiscard]] float phase(const NavigatorParts& parts) const;

 private:
  void step(Stride stride, int direction, NavigatorParts& parts);

  Cursor cursor_;
  std::map<const TimeAxis*, double> own_times_;
  double compared_duration_ = 0;
  double played_seconds_ = 0;
  double rest_seconds_ = 0;
  int speed_steps_ = 0;
  bool playing_ = true;
  bool is_finishing_step_ = false;
  bool interleaves_ = false;
  bool is_calm_ = false;
};

}  // namespace wg::viz
