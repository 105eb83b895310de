// The pieces that reports and sweeps share in JSON. docs/reference/json.md lists the keys.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/analysis/costs/totals.h"

namespace wg {

using Json = nlohmann::ordered_json;

[[nodiscard]] Json shape_json(Dim3 shape);
[[nodiscard]] Json totals_json(const Totals& totals);
/// `occupancy` may be null.
[[nodiscard]] Json occupancy_json(const Occupancy* occupancy);
/// Ends in a line feed. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_text(const Json& json);
/// The same on one line, with no line feed.
[[nodiscard]] std::string json_line(const Json& json);
/// An object with at least one key, left open for more that are written by hand, as a long list is.
[[nodiscard]] std::string open_json(const Json& object);

}  // namespace wg
