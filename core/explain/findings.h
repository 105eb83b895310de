// All that there is to say about a launch: what its engine found, and the advice that follows from its counts.
#pragma once

#include <string>
#include <vector>

#include "core/speed/speed_model.h"

namespace wg {

/// Errors, then warnings, then advice by rank. It reads traces, so keep the result from one frame to the next.
[[nodiscard]] std::vector<Finding> findings_of(SpeedModel& speeds, const Launch& launch);
/// For one launch alone.
[[nodiscard]] std::vector<Finding> findings_of(const Recording& recording, const Launch& launch);

/// "race, lines 7 and 9".
[[nodiscard]] std::string finding_heading(const Finding& finding);

}  // namespace wg
