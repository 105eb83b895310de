// A selection and a cursor in terms that carry over to another run of the program.
#pragma once

#include "viz/model/navigation/navigator.h"

namespace wg::viz {

class Bookmark {
 public:
  /// The first launch, in the first view.
  Bookmark() = default;
  /// The navigator must have a launch.
  explicit Bookmark(const Navigator& navigator);

  [[nodiscard]] std::uint32_t launch() const { return launch_; }
  [[nodiscard]] std::optional<View> view() const { return view_; }
  [[nodiscard]] Dim3 block() const { return block_; }

  /// Whether the run has got to the launch and studied it, or never will.
  [[nodiscard]] bool is_reached(const Recording& recording) const;
  /// Takes on what the user has chosen between two bookmarks of a run that has no timeline.
  void follow(const Bookmark& from, const Bookmark& to);
  /// Goes as near as the new run allows.
  void restore(Navigator& navigator) const;

 private:
  std::uint32_t launch_ = 1;
  std::optional<View> view_;
  Dim3 block_;
  Selection selection_;
  std::set<Breakpoint> breakpoints_;
  /// The selected warp's event and how far it has played; and the share of the view's whole timeline.
  std::optional<std::size_t> event_;
  double phase_ = 0;
  double share_ = 0;
  int speed_steps_ = 0;
  bool playing_ = true;
  bool interleaves_ = false;
};

}  // namespace wg::viz
