// The one selection and time cursor that drive every panel. It hands each action to the part that owns it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/trace/recording.h"
#include "viz/model/navigation/actions.h"
#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {

enum class RunState { Starting, Running, AtLaunch, Finished, Failed, Cancelled };

class Navigator {
 public:
  /// The recording and the views must outlive the navigator.
  Navigator(const Recording& recording, bool live, const ViewCatalog& views);

  /// Catches up with the recording. Call it after events were added, before anything else.
  void sync();
  void apply(const Action& action);
  /// Moves the cursor by the time that has passed on the wall clock.
  void advance(double seconds);
  /// For the two sides of the Compare view: the one takes the other's cursor, whose timeline covers both.
  void keep_pace_with(const Navigator& lead) { parts_.playhead.keep_pace_with(lead.parts_, parts_); }
  /// The same for single requests: it plays `counterpart`, an event of its own block, as the other plays its event.
  void keep_pace_with(const Navigator& lead, EventId counterpart) {
    parts_.playhead.keep_pace_with(lead.parts_, counterpart, parts_);
  }
  /// For reduced motion: nothing plays unless asked to, a step lands at once, and no pulse moves.
  void set_calm(bool calm) { parts_.playhead.set_calm(calm); }
  void set_loops(bool loops) { parts_.map.set_loops(loops); }
  void set_wrong_cells(WrongCells wrong) {
    parts_.map.set_wrong_cells(std::move(wrong));
    sync();
  }
  void set_compared_duration(double duration) { parts_.playhead.set_compared_duration(duration); }
  /// As action::Calculate, but it is no move of the user's, so the navigator stays at a finding.
  void set_calculator(BlockNeeds needs) { parts_.trials.on(action::Calculate{needs}, parts_); }

  [[nodiscard]] const RunControl& control() const { return parts_.control; }
  [[nodiscard]] RunControl& control() { return parts_.control; }
  [[nodiscard]] const Recording& recording() const { return *parts_.recording; }
  [[nodiscard]] bool live() const { return control().live(); }
  [[nodiscard]] RunState run_state() const;
  [[nodiscard]] bool can_resume() const { return control().can_resume(); }
  [[nodiscard]] bool has_next_launch() const;
  [[nodiscard]] TraceWait trace_wait() const;

  [[nodiscard]] const ViewCatalog& views() const { return parts_.view.catalog(); }
  [[nodiscard]] const ViewInfo& view_info() const { return parts_.view.info(); }
  [[nodiscard]] View view() const { return view_info().id; }
  [[nodiscard]] bool compares_requests() const { return parts_.view.compares_requests(); }
  [[nodiscard]] const TimeAxis& axis() const { return parts_.axis(); }
  /// Whether the timeline is that of one block.
  [[nodiscard]] bool inside_block() const { return axis().is_inside_block(); }

  [[nodiscard]] const Selection& selection() const { return parts_.selection(); }
  /// Null while there is none.
  [[nodiscard]] const Launch* launch() const { return parts_.launch(); }
  /// Both only where there is a launch.
  [[nodiscard]] const Kernel& kernel() const { return parts_.kernel(); }
  [[nodiscard]] const Sizing& sizing() const { return parts_.trials.sizing(); }
  /// Whether the launch has a grid and a block that could run.
  [[nodiscard]] bool has_shape() const { return parts_.has_shape(); }
  [[nodiscard]] std::optional<std::uint64_t> nearest_traced_block() const;

  [[nodiscard]] const FindingList& findings() const { return parts_.finding.list(); }
  /// Whether the user has not moved since the open finding was opened.
  [[nodiscard]] bool is_at_finding() const { return parts_.finding.is_at_finding(); }
  /// Whether that finding's picture takes the Block view's place. It then has moments.
  [[nodiscard]] bool draws_finding() const { return parts_.finding.draws_finding(); }

  /// Each is null while there is none for the selection.
  [[nodiscard]] const ScheduleIndex* schedule() const { return parts_.derived.schedule(); }
  [[nodiscard]] const TracedBlock* block() const { return parts_.derived.block(); }
  [[nodiscard]] const EventDetail* event() const { return parts_.derived.event(); }
  /// Empty unless the selected lane is loading from shared memory.
  [[nodiscard]] const Provenance& provenance() const { return parts_.derived.provenance(); }
  /// The GPU at the cursor. Empty without a schedule.
  [[nodiscard]] const ScheduleState& moment() const { return parts_.derived.moment(cursor().launch_time()); }
  [[nodiscard]] const CounterHistory& history() const { return parts_.derived.history(); }
  [[nodiscard]] std::optional<std::uint32_t> selected_sm() const { return parts_.derived.sm_of(selection().block); }

  [[nodiscard]] const MapCursor& map() const { return parts_.map; }
  [[nodiscard]] const RunTimeline& timeline() const { return parts_.calls.timeline(recording()); }
  [[nodiscard]] SpeedModel& speeds() const { return parts_.speeds; }
  [[nodiscard]] const CallArrays& call_arrays() const { return parts_.calls.arrays(recording()); }

  [[nodiscard]] const Cursor& cursor() const { return parts_.playhead.cursor(); }
  /// The cursor on the current view's timeline.
  [[nodiscard]] double time() const { return axis().time(parts_); }
  /// As TimeAxis::line().
  [[nodiscard]] std::optional<SourceLine> axis_line() const { return axis().line(parts_); }
  /// 0 when the view has nothing to play.
  [[nodiscard]] double duration() const { return axis().duration(parts_); }
  /// Such as "event 3 of 12". Only where there is something to play.
  [[nodiscard]] std::string clock_text() const { return axis().clock_text(parts_); }
  [[nodiscard]] StepControls step_controls() const { return axis().step_controls(parts_); }
  /// For the part of the timeline between two shares of it.
  [[nodiscard]] FilmPace film_pace(double from, double to) const { return axis().film_pace(parts_, from, to); }
  /// How many of the block's events have taken effect.
  [[nodiscard]] std::size_t events_begun() const { return parts_.playhead.events_begun(parts_); }
  /// Whether steps go through the events of all warps, each selecting its warp.
  [[nodiscard]] bool interleaves() const { return parts_.playhead.interleaves(); }
  /// How far the current event has been played, from 0 to 1.
  [[nodiscard]] float phase() const { return parts_.playhead.phase(parts_); }
  /// Wall-clock seconds played so far, for motion that shows a direction and no measurement.
  [[nodiscard]] double played_seconds() const { return parts_.playhead.played_seconds(); }
  [[nodiscard]] bool playing() const { return parts_.playhead.playing(); }
  [[nodiscard]] bool animating() const { return parts_.playhead.animating(parts_) || map().zoom_seconds() > 0; }
  [[nodiscard]] double speed() const { return parts_.playhead.speed(); }

 private:
  NavigatorParts parts_;
};

/// Such as "transpose.cu | launch 2: tiled<0> | GPU view | playing | stopped", for the window's title.
[[nodiscard]] std::string describe(const Navigator& navigator);

}  // namespace wg::viz
