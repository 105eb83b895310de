// The Navigator's state, in parts. Each owns its fields, and has an on() for each action that is its to carry out.
#pragma once

#include "core/speed/speed_model.h"
#include "core/trace/recording.h"
#include "viz/model/map/map_cursor.h"
#include "viz/model/navigation/derived_data.h"
#include "viz/model/navigation/finding_focus.h"
#include "viz/model/navigation/run_control.h"
#include "viz/model/navigation/selector.h"
#include "viz/model/navigation/view_choice.h"
#include "viz/model/playback/playhead.h"
#include "viz/model/playback/time_axis.h"
#include "viz/model/sizing/trial_choice.h"
#include "viz/model/timeline/run_calls.h"

namespace wg::viz {

/// Parts are handed this with each call and keep no pointer to it, so a Navigator can be moved.
struct NavigatorParts {
  const Recording* recording;
  RunControl control;
  ViewChoice view;
  Selector selector;
  TrialChoice trials;
  FindingFocus finding;
  Playhead playhead;
  DerivedData derived;
  MapCursor map;
  RunCalls calls;
  /// It only keeps what follows from the recording.
  mutable SpeedModel speeds;

  /// Brings every part in line with the recording and the selection, each after those that it depends on.
  void settle();
  /// The last step of that, which is enough where only the cursor has moved.
  void settle_cursor();

  [[nodiscard]] const Selection& selection() const { return selector.selection(); }
  [[nodiscard]] const TimeAxis& axis() const { return view.axis(); }
  /// The selected launch, or the trial in its place. Null while there is none.
  [[nodiscard]] const Launch* launch() const;
  /// Only where there is a launch.
  [[nodiscard]] const Kernel& kernel() const { return recording->kernel_of(*launch()); }
  /// Whether the launch has a grid and a block that could run.
  [[nodiscard]] bool has_shape() const;
};

}  // namespace wg::viz
