// Lets a text report give each finding of a kernel once, however many launches have it.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "app/cli/launch_folds.h"

namespace wg::app::cli {

/// What stays the same when a fault comes again: its kind, its place, and its words without their numbers. Advice goes
/// by kind and place alone.
[[nodiscard]] std::string identity_of(const Finding& finding);

class RepeatedFindings {
 public:
  struct Repeats {
    /// The launch under which it is given in full.
    std::uint32_t given_at = 0;
    /// All that have it, in order.
    std::vector<std::uint32_t> launches;
  };

  RepeatedFindings(SpeedModel& speeds, const std::vector<LaunchFold>& folds);

  /// For a finding of the first launch of a fold of launches that are alike.
  [[nodiscard]] const Repeats& of(const Launch& launch, const Finding& finding) const;

 private:
  /// By kernel and finding.
  std::map<std::pair<std::uint32_t, std::string>, Repeats> repeats_;
};

}  // namespace wg::app::cli
