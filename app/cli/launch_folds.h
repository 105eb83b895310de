// Gathers the launches that a text report need not tell of one by one.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/speed/speed_model.h"

namespace wg::app::cli {

/// Launches of one kernel, in order.
struct LaunchFold {
  std::vector<const Launch*> launches;
  /// Whether the report on the first holds for them all, times aside. If not, they have no finding that an earlier
  /// fold lacks.
  bool are_alike = true;
};

/// In the order of their first launches. Two launches are alike if `describe` gives them the same text.
[[nodiscard]] std::vector<LaunchFold> fold_launches(SpeedModel& speeds,
                                                    const std::function<std::string(const Launch&)>& describe);

/// For rising numbers: "3, 7 to 9, 20 to 90 in steps of 10". A long list ends with a count of the rest.
[[nodiscard]] std::string numbers_text(std::span<const std::uint32_t> numbers);
[[nodiscard]] std::string numbers_text(const LaunchFold& fold);

}  // namespace wg::app::cli
