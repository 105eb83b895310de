// A copy of a source in which a launch does nothing, to learn what depends on that launch.
#pragma once

#include <optional>
#include <string>

#include "core/trace/events.h"

namespace wg::app {

/// `text` with the kernel returning at once whenever it has the shape of `launch`, and so in a warm-up or a repeat too.
/// Lines keep their numbers. Empty if the text has no such kernel, as when a macro makes it.
[[nodiscard]] std::optional<std::string> with_idle_kernel(const std::string& text, const Kernel& kernel,
                                                          const LaunchBegin& launch);

}  // namespace wg::app
