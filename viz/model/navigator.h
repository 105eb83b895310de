// The one selection and time cursor that drive every panel, and the data derived for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/recording.h"
#include "viz/model/actions.h"
#include "viz/model/schedule_index.h"
#include "viz/model/traced_block.h"

namespace wg {

struct Selection {
  std::uint32_t launch = 0;  ///< 0 until there is one.
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  std::uint32_t lane = 0;

  [[nodiscard]] std::uint32_t thread() const { return warp * kWarpSize + lane; }
};

/// The readings of the selected launch's counters that were seen while they rose.
struct CounterHistory {
  std::vector<double> ns;
  std::vector<double> requests;
};

enum class RunState { Starting, Running, AtLaunch, Finished, Failed, Cancelled };

class Navigator {
 public:
  /// The recording must outlive the navigator.
  Navigator(const Recording& recording, bool live);

  /// Catches up with the recording. Call it after events were added, before anything else.
  void sync();
  void apply(const Action& action);
  /// Moves the cursor by the time that has passed on the wall clock.
  void advance(double seconds);
  /// What the program should be told, since the last call.
  [[nodiscard]] std::vector<Command> take_commands();

  [[nodiscard]] const Recording& recording() const { return *recording_; }
  [[nodiscard]] bool live() const { return live_; }
  [[nodiscard]] RunState run_state() const;
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] View view() const { return view_; }

  /// Each is null while there is none for the selection.
  [[nodiscard]] const Launch* launch() const;
  [[nodiscard]] const ScheduleIndex* schedule() const { return schedule_ ? &*schedule_ : nullptr; }
  [[nodiscard]] const TracedBlock* block() const { return block_ ? &*block_ : nullptr; }
  [[nodiscard]] const EventDetail* event() const { return event_ ? &*event_ : nullptr; }

  [[nodiscard]] const Kernel& kernel() const { return recording_->kernel_of(*launch()); }
  /// Whether the launch has a grid and a block that could run.
  [[nodiscard]] bool has_shape() const;
  /// The GPU at the cursor. Empty without a schedule.
  [[nodiscard]] const Moment& moment() const { return moment_; }
  [[nodiscard]] const CounterHistory& history() const { return history_; }
  [[nodiscard]] std::optional<std::uint32_t> selected_sm() const;
  [[nodiscard]] std::optional<std::uint64_t> nearest_traced_block() const;
  /// Whether the engine has been asked for the selected block, and can still deliver it.
  [[nodiscard]] bool awaits_trace() const;
  [[nodiscard]] bool can_resume() const;
  [[nodiscard]] bool has_next_launch() const;

  /// Nanoseconds of the schedule in the GPU view, cycles of the trace in the Block view. The two come from different
  /// passes over the launch, so each view keeps its own time.
  [[nodiscard]] double time() const { return view_ == View::Gpu ? gpu_ns_ : block_clock_; }
  /// 0 when the view has nothing to play.
  [[nodiscard]] double duration() const;
  /// How far the current event has been played, from 0 to 1.
  [[nodiscard]] float phase() const;
  /// Wall-clock seconds played so far, for motion that shows a direction and no measurement.
  [[nodiscard]] double played_seconds() const { return played_seconds_; }
  [[nodiscard]] bool playing() const { return playing_; }
  [[nodiscard]] bool animating() const { return (playing_ || finishing_step_) && duration() > 0; }
  [[nodiscard]] double speed() const;

 private:
  void on(action::SelectLaunch action);
  void on(action::SelectBlock action);
  void on(action::SelectThread action);
  void on(action::Show action);
  void on(action::Pose action);
  void on(action::TogglePlay action);
  void on(action::ChangeSpeed action);
  void on(action::Seek action);
  void on(action::Step action);
  void on(action::StepBack action);
  void on(action::NextLaunch action);
  void on(action::RunToEnd action);
  void on(action::CancelRun action);

  void move_to_block(std::uint64_t index);
  void derive();
  void derive_cursor();
  void note_counts();
  void request_trace();
  void resume(bool stop_again);
  void step_to(std::size_t index);
  void advance_block(double seconds);
  [[nodiscard]] Span event_span() const { return block_->spans(event_->id.warp)[event_->id.index]; }

  const Recording* recording_;
  bool live_;
  Selection selection_;
  View view_ = View::Gpu;
  bool block_chosen_ = false;  ///< By the user; until then the selection moves to a block that has a trace.
  std::size_t known_launches_ = 0;
  std::size_t known_traces_ = 0;

  double gpu_ns_ = 0;
  double block_clock_ = 0;
  double played_seconds_ = 0;
  double rest_seconds_ = 0;
  int speed_steps_ = 0;
  bool playing_ = true;
  bool finishing_step_ = false;

  std::optional<ScheduleIndex> schedule_;

  Moment moment_;
  std::optional<TracedBlock> block_;
  std::size_t block_arrays_ = 0;
  std::optional<EventDetail> event_;
  CounterHistory history_;

  std::vector<Command> commands_;
  std::optional<std::uint64_t> requested_block_;
  std::uint64_t answered_at_stop_ = 0;  ///< Recording::stops() once the engine has answered every request.
  std::uint32_t resumed_launch_ = 0;
};

/// Such as "transpose.cu | launch 2: tiled<0> | GPU view | playing | stopped", for the window's title.
[[nodiscard]] std::string describe(const Navigator& navigator);

}  // namespace wg
