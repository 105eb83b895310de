// What every panel is given to draw one frame.
#pragma once

#include <vector>

#include "core/explain/wording.h"
#include "viz/model/navigation/navigator.h"
#include "viz/render/canvas.h"

namespace wg::viz {

struct EditState;

/// The line of code under the mouse, which other panels light up in the next frame.
struct Hover {
  struct Target {
    SourceLine line;
    std::int32_t site = -1;
  };
  std::optional<Target> last;
  std::optional<Target> next;
};

struct Frame {
  Canvas& canvas;
  const Theme& theme;
  const Navigator& navigator;
  std::vector<Action>& actions;
  Hover& hover;
  /// Null where the program cannot be edited.
  const EditState* edits = nullptr;
  /// While it is closed, counters, costs and advice are left out.
  bool is_drawer_open = false;
  /// The picture is alone on the screen, so a view leaves out its buttons.
  bool is_alone = false;

  void ask(const Action& action) const { actions.push_back(action); }
  /// Only where the navigator has one.
  [[nodiscard]] const Launch& launch() const { return *navigator.launch(); }
  [[nodiscard]] const Device& device() const { return *navigator.recording().device(); }
  [[nodiscard]] const Selection& selection() const { return navigator.selection(); }
  /// How the engine came by its numbers.
  [[nodiscard]] const char* provenance() const { return device().simulated ? "simulated" : "measured"; }
  [[nodiscard]] std::string time_text(double time) const { return schedule_time_text(device(), time); }
  /// Whether the engine is still working through the launch's blocks.
  [[nodiscard]] bool counting() const {
    return launch().counts && !launch().counts->complete && !launch().ended &&
           navigator.run_state() == RunState::Running;
  }
};

}  // namespace wg::viz
