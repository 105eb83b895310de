// The left side of the Compare view: the launch that the selection is held against, with a navigator that shares its
// cursor.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/navigation/navigator.h"

namespace wg::viz {

struct LaunchPlace {
  const Recording* recording = nullptr;
  std::uint32_t launch = 0;
  std::uint32_t trial = 0;  ///< 0 for the program's own launch.

  bool operator==(const LaunchPlace&) const = default;
};

[[nodiscard]] inline LaunchPlace place_of(const Navigator& navigator) {
  return {&navigator.recording(), navigator.selection().launch, navigator.selection().trial};
}

class Reference {
 public:
  /// The run before the last edit; null for none. It must last until this is called again.
  void set_earlier(const Recording* earlier);
  /// Until one is kept, it is the launch that the selection is a trial of, else the same launch before the edit, else a
  /// neighbouring launch.
  void keep(LaunchPlace place) { kept_ = place; }
  /// Brings it up to date, and to the cursor of `lead`, whose timeline it makes long enough for both. Simulated
  /// schedules are played to the same length instead, so that neither ends first.
  void follow(Navigator& lead);

  /// Null while there is nothing to compare with.
  [[nodiscard]] const Navigator* navigator() const { return navigator_ ? &*navigator_ : nullptr; }
  /// While single requests are compared: whether its warp has an event to match the lead's, and is at it.
  [[nodiscard]] bool has_counterpart() const { return has_counterpart_; }
  /// The launches before the edit, then this run's, with the selected one's trials after it. Of each run it has only
  /// the ends, and launch `near` with its neighbours.
  [[nodiscard]] std::vector<LaunchPlace> candidates(const Navigator& lead, std::uint32_t near) const;

 private:
  [[nodiscard]] std::optional<LaunchPlace> choose(const Navigator& lead) const;

  const Recording* earlier_ = nullptr;
  std::optional<LaunchPlace> kept_;
  std::optional<LaunchPlace> shown_;
  std::optional<Navigator> navigator_;
  bool has_counterpart_ = false;
};

}  // namespace wg::viz
