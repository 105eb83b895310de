// A launch's shape, as the source gives it.
#pragma once

#include <string>
#include <string_view>

#include "core/trace/events.h"

namespace wg::viz {

/// "<<<(2, 2), 8, 32>>>". `type` stands before a size that has several dimensions: "dim3", or nothing.
[[nodiscard]] std::string launch_brackets(const LaunchBegin& begin, std::string_view type);

}  // namespace wg::viz
