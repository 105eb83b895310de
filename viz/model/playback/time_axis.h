// What a view's timeline measures, and how the cursor plays, steps and rests on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "viz/model/navigation/actions.h"

namespace wg::viz {

struct NavigatorParts;

/// Such as "‹ line ›" among the playback controls.
struct Stepper {
  const char* unit;
  /// Those that do the same.
  const char* keys;
  Action back;
  Action forward;
};

struct StepControls {
  /// Where the plain Step button goes.
  const char* tip;
  std::vector<Stepper> steppers;
};

/// How a film goes through a part of a timeline.
struct FilmPace {
  /// At least two times. Each stretch between two gets the same number of frames.
  std::vector<double> stops;
  /// The length that suits it.
  double seconds = 0;
  /// Whether each stretch is an event, whose finished picture stays a while before the next.
  bool rests = false;
  /// For a film across launches: the launch of each stretch, which is then shown as it ends. Else empty.
  std::vector<std::uint32_t> launches;
};

/// An axis has no state, so that one object serves every navigator. It reads and moves the parts that it is handed.
/// Only the length, the step and the clock's words must be written; the rest plays evenly on a clock of its own.
class TimeAxis {
 public:
  /// Which time it shows: one of the Cursor's two, which follow each other, or one that is the axis's alone.
  enum class Clock { Launch, Block, Own };

  explicit TimeAxis(Clock clock = Clock::Own) : clock_(clock) {}
  TimeAxis(const TimeAxis&) = delete;
  TimeAxis& operator=(const TimeAxis&) = delete;
  virtual ~TimeAxis() = default;

  [[nodiscard]] Clock clock() const { return clock_; }
  [[nodiscard]] bool is_inside_block() const { return clock_ == Clock::Block; }
  /// Whether a request's picture unfolds during its event, so that a step plays it through.
  [[nodiscard]] virtual bool unfolds_requests() const { return false; }

  /// 0 when there is nothing to play.
  [[nodiscard]] virtual double duration(const NavigatorParts& parts) const = 0;
  /// Only where there is something to play.
  [[nodiscard]] virtual std::string clock_text(const NavigatorParts& parts) const = 0;
  /// Backwards if `direction` is negative. Playing has stopped afterwards.
  virtual void step(NavigatorParts& parts, Stride stride, int direction) const = 0;

  [[nodiscard]] virtual double time(const NavigatorParts& parts) const;
  /// Playing and seeking both come here, so an axis across launches overrides it to select the launch at that time.
  virtual void set_time(NavigatorParts& parts, double time) const;
  /// Pauses at the time, or at the nearest end.
  virtual void seek(NavigatorParts& parts, double time) const;
  /// Plays for so many seconds at speed 1. At the end it rests, and starts over.
  virtual void advance(NavigatorParts& parts, double seconds) const;
  /// Whether a launch that is shown afresh starts to play.
  [[nodiscard]] virtual bool plays_unasked() const { return true; }
  /// After the user has asked to play.
  virtual void start_playing(NavigatorParts& /*parts*/) const {}
  /// After the user has turned to a view that has this axis.
  virtual void enter(NavigatorParts& /*parts*/) const {}
  /// For an axis across launches with a clock of its own: where the cursor goes when a launch is selected.
  [[nodiscard]] virtual std::optional<double> time_of_launch(const NavigatorParts& /*parts*/) const {
    return std::nullopt;
  }
  /// The source line at the cursor, for an axis that goes through host code.
  [[nodiscard]] virtual std::optional<SourceLine> line(const NavigatorParts& /*parts*/) const { return std::nullopt; }
  /// Goes to where a still picture says most.
  virtual void pose(NavigatorParts& parts) const;

  [[nodiscard]] virtual StepControls step_controls(const NavigatorParts& parts) const;
  /// `from` and `to` are shares of the timeline.
  [[nodiscard]] virtual FilmPace film_pace(const NavigatorParts& parts, double from, double to) const;

 protected:
  /// How long advance() takes over the whole timeline.
  [[nodiscard]] virtual double play_seconds(const NavigatorParts& parts) const;
  [[nodiscard]] static Stepper launch_stepper(const NavigatorParts& parts);

 private:
  Clock clock_;
};

}  // namespace wg::viz
