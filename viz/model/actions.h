// What the user can ask for. Panels only read the Navigator, and return these for it to carry out after the frame.
#pragma once

#include <cstdint>
#include <variant>

namespace wg {

enum class View { Gpu, Block };

namespace action {

struct SelectLaunch {
  std::uint32_t launch = 0;
};
struct SelectBlock {
  std::uint64_t block = 0;
};
/// A thread that the block lacks selects its last.
struct SelectThread {
  std::uint32_t warp = 0;
  std::uint32_t lane = 0;
};
struct Show {
  View view = View::Gpu;
};
/// Shows a view, paused where a still picture of it says most.
struct Pose {
  View view = View::Gpu;
};
struct TogglePlay {};
/// Doubles the speed for each step, or halves it.
struct ChangeSpeed {
  int steps = 0;
};
/// Pauses at a time of the current view.
struct Seek {
  double time = 0;
};
struct Step {};
struct StepBack {};
struct NextLaunch {};
struct RunToEnd {};
struct CancelRun {};

}  // namespace action

using Action = std::variant<action::SelectLaunch, action::SelectBlock, action::SelectThread, action::Show, action::Pose,
                            action::TogglePlay, action::ChangeSpeed, action::Seek, action::Step, action::StepBack,
                            action::NextLaunch, action::RunToEnd, action::CancelRun>;

}  // namespace wg
