// The one selection and time cursor that drive every panel, and the data derived for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/recording.h"
#include "viz/model/block/traced_block.h"
#include "viz/model/gpu/schedule_index.h"
#include "viz/model/navigation/actions.h"
#include "viz/model/navigation/cursor.h"
#include "viz/model/navigation/finding_list.h"
#include "viz/model/navigation/run_control.h"
#include "viz/model/sizing/sizing.h"

namespace wg::viz {

struct Selection {
  std::uint32_t launch = 0;  ///< 0 until there is one.
  std::uint32_t trial = 0;   ///< The trial of that launch that is shown in its place, else 0.
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  std::uint32_t lane = 0;
  std::optional<Element> element;

  [[nodiscard]] std::uint32_t thread() const { return warp * kWarpSize + lane; }
  [[nodiscard]] std::uint32_t shown() const { return trial != 0 ? trial : launch; }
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
  /// For the two sides of the Compare view: the one takes the other's cursor, whose timeline covers both.
  void keep_pace_with(const Navigator& lead);
  /// The same for single requests: it plays `counterpart`, an event of its own block, as the other plays its event.
  void keep_pace_with(const Navigator& lead, EventId counterpart);
  /// For reduced motion: nothing plays unless asked to, a step lands at once, and no pulse moves.
  void set_calm(bool calm);
  void set_compared_duration(double duration) { compared_duration_ = duration; }

  [[nodiscard]] const RunControl& control() const { return control_; }
  [[nodiscard]] RunControl& control() { return control_; }

  [[nodiscard]] const Recording& recording() const { return *recording_; }
  [[nodiscard]] bool live() const { return control_.live(); }
  [[nodiscard]] RunState run_state() const;
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] View view() const { return view_; }
  /// Whether the timeline is that of one block, and not of the whole launch.
  [[nodiscard]] bool inside_block() const { return is_inside_block(view_) || draws_requests(); }

  [[nodiscard]] const FindingList& findings() const { return findings_; }
  /// Whether the user has not moved since the open finding was opened.
  [[nodiscard]] bool is_at_finding() const { return is_at_finding_; }
  /// Whether that finding's picture takes the Block view's place. It then has moments.
  [[nodiscard]] bool draws_finding() const;

  /// Each is null while there is none for the selection.
  [[nodiscard]] const Launch* launch() const;
  [[nodiscard]] const ScheduleIndex* schedule() const { return schedule_ ? &*schedule_ : nullptr; }
  [[nodiscard]] const TracedBlock* block() const { return block_ ? &*block_ : nullptr; }
  [[nodiscard]] const EventDetail* event() const { return event_ ? &*event_ : nullptr; }

  /// Empty unless the selected lane is loading from shared memory.
  [[nodiscard]] const Provenance& provenance() const { return provenance_; }

  [[nodiscard]] const Kernel& kernel() const { return recording_->kernel_of(*launch()); }
  /// Only where there is a launch.
  [[nodiscard]] const Sizing& sizing() const { return *sizing_; }
  /// Whether the launch has a grid and a block that could run.
  [[nodiscard]] bool has_shape() const;
  /// The GPU at the cursor. Empty without a schedule.
  [[nodiscard]] const ScheduleState& moment() const;
  [[nodiscard]] const CounterHistory& history() const { return history_; }
  [[nodiscard]] std::optional<std::uint32_t> selected_sm() const;
  [[nodiscard]] std::optional<std::uint64_t> nearest_traced_block() const;
  [[nodiscard]] TraceWait trace_wait() const {
    return block_ ? TraceWait::None : control_.wait_for(selection_.shown(), selection_.block);
  }
  [[nodiscard]] bool can_resume() const { return control_.can_resume(); }
  [[nodiscard]] bool has_next_launch() const;

  [[nodiscard]] const Cursor& cursor() const { return cursor_; }
  /// How many of the block's events have taken effect.
  [[nodiscard]] std::size_t events_begun() const {
    return block_ ? block_->order().begun_by(cursor_.block_clock()) : 0;
  }
  /// Whether steps go through the events of all warps, each selecting its warp.
  [[nodiscard]] bool interleaves() const { return interleaves_; }
  /// The cursor on the current view's timeline.
  [[nodiscard]] double time() const { return inside_block() ? cursor_.block_clock() : cursor_.launch_time(); }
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
  void on(action::SelectTrial action);
  void on(const action::Resize& action);
  void on(action::StepSize action);
  void on(const action::Calculate& action);
  void on(action::ToggleSweep action);
  void on(const action::Save& action) { control_.save(action); }
  void on(action::SelectBlock action);
  void on(action::SelectThread action);
  void on(action::SelectElement action);
  void on(action::Show action);
  void on(action::Pose action);
  void on(action::TogglePlay action);
  void on(action::ChangeSpeed action);
  void on(action::Seek action);
  void on(action::Step action) { step(action.stride, 1); }
  void on(action::StepBack action) { step(action.stride, -1); }
  void on(action::GoToEvent action);
  void on(action::PoseAt action);
  void on(action::RunToLine action);
  void on(action::ShowFinding action);
  void on(action::StepFinding action);
  void on(action::CompareRequests action);
  void on(action::ToggleInterleaving /*action*/) { interleaves_ = !interleaves_; }
  void on(const action::ToggleBreakpoint& action) { control_.toggle(action.breakpoint); }
  void on(action::NextLaunch action);
  void on(action::Run action);
  void on(action::CancelRun /*action*/) { control_.cancel(); }
  void on(action::CancelRerun action);
  void on(action::RunUnoptimised /*action*/) { control_.restart_unoptimised(); }

  void show(std::uint32_t launch, std::uint32_t trial);
  void follow_sizing();
  void move_to_block(std::uint64_t index);
  void derive();
  void derive_cursor();
  void note_counts();
  void step(Stride stride, int direction);
  void stop_at_event(double clock);
  /// Rests where a still picture of the event says most.
  void pose_at(EventId id);
  void show_launch_finding(const Finding& finding);
  void seek_finding();
  /// Whether the view has a picture that unfolds during an event.
  [[nodiscard]] bool draws_requests() const {
    return view_ == View::Block || (view_ == View::Compare && compares_requests_);
  }
  void advance_block(double seconds);
  [[nodiscard]] std::optional<std::uint32_t> followed_warp() const;
  /// Until the next event that a step would go to.
  [[nodiscard]] Span event_span() const;

  const Recording* recording_;
  RunControl control_;
  Selection selection_;
  std::uint32_t chosen_lane_ = 0;  ///< The selection has it wherever the warp does.
  View view_ = View::Gpu;
  bool block_chosen_ = false;  ///< By the user; until then the selection moves to a block that has a trace.
  std::size_t known_launches_ = 0;
  std::size_t known_traces_ = 0;

  std::optional<Sizing> sizing_;
  FindingList findings_;
  bool is_at_finding_ = false;
  bool seeks_finding_ = false;  ///< Until its block's trace has come.
  bool compares_requests_ = false;

  Cursor cursor_;
  double compared_duration_ = 0;
  double played_seconds_ = 0;
  double rest_seconds_ = 0;
  int speed_steps_ = 0;
  bool playing_ = true;
  bool finishing_step_ = false;
  bool interleaves_ = false;
  bool is_calm_ = false;

  std::optional<ScheduleIndex> schedule_;
  /// Worked out when a view asks for it, which those inside a block do not.
  mutable ScheduleState moment_;
  mutable std::optional<double> moment_ns_;
  std::optional<TracedBlock> block_;
  std::size_t block_arrays_ = 0;
  std::optional<EventDetail> event_;
  Provenance provenance_;
  CounterHistory history_;
};

/// Such as "transpose.cu | launch 2: tiled<0> | GPU view | playing | stopped", for the window's title.
[[nodiscard]] std::string describe(const Navigator& navigator);

}  // namespace wg::viz
