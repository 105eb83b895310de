// A launch's modelled traffic and estimated time in JSON. docs/reference/json.md lists the keys.
#pragma once

#include "core/export/json_parts.h"
#include "core/speed/estimate.h"

namespace wg {

[[nodiscard]] Json traffic_json(const Speed& speed);
/// The same, and for each array and source line.
[[nodiscard]] Json detailed_traffic_json(const Recording& recording, const Launch& launch, const Speed& speed);
/// `speed` may be null.
[[nodiscard]] Json estimate_json(const Speed* speed);

}  // namespace wg
