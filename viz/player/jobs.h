// Slow work that the player follows from tick to tick. No call blocks, and the player does not know where it is done.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/explain/headline.h"
#include "core/lesson/lesson.h"
#include "viz/model/navigation/run_control.h"

namespace wg::viz {

/// Destroying one cancels it, or waits where it cannot be cancelled.
class Job {
 public:
  virtual ~Job() = default;
};

/// Brings the events of a run, its Progress among them. As it is here, it brings none.
class RunJob : public Job {
 public:
  [[nodiscard]] virtual bool is_live() const { return false; }
  /// Whether it only gets on in take_events(), so that more ticks are due.
  [[nodiscard]] virtual bool needs_ticks() const { return false; }
  /// Those since the last call. A failure arrives as a RunEnd.
  [[nodiscard]] virtual std::vector<Event> take_events() { return {}; }
  virtual void send(const Command& /*command*/) {}

  /// Takes up the requests that only a second run of the program can meet. A newer one replaces an older.
  virtual void ask_second_run(const Recording& /*first*/, const Requests& /*requests*/) {}
  /// Adds what that run has brought, or tells `control` why it failed.
  virtual void follow_second_run(Recording& /*first*/, RunControl& /*control*/) {}
};

/// Runs a lesson's program to its end.
class LessonJob : public Job {
 public:
  /// The run so far, with its progress. It is over once that has an end. Throws std::runtime_error.
  [[nodiscard]] virtual std::shared_ptr<const Recording> update() = 0;
};

class SaveJob : public Job {
 public:
  /// Once it is over: where the file went, or what went wrong.
  [[nodiscard]] virtual std::optional<Headline> take_outcome() = 0;
};

/// How the player starts jobs. Where one is left empty, the player tells the user that it is not to be had.
struct Jobs {
  /// Throws std::runtime_error.
  std::function<std::unique_ptr<LessonJob>(const LessonBundle& bundle, const std::string& run)> run_lesson;
  /// The job keeps its own copy of what it needs.
  std::function<std::unique_ptr<SaveJob>(const Recording& recording, const action::Save& what)> save;
  /// Takes a job that is no longer wanted, or null, and may be slow to stop. By default it is destroyed in the tick.
  std::function<void(std::unique_ptr<Job>)> discard = [](std::unique_ptr<Job> job) { job.reset(); };
};

/// Such as "Saving needs Warpglass's desktop program."
[[nodiscard]] inline Headline needs_desktop(const std::string& what) {
  return {what + " needs Warpglass's desktop program.", Tone::Waste};
}

}  // namespace wg::viz
