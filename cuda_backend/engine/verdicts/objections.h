// What the checks have against a trial, whatever its output is.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/trace/events.h"

namespace wg::engine {

/// The message of the first finding that keeps a trial from being called right: an error, a read of unwritten shared
/// memory, or another race or unwritten read that the program's own launch does not have. `kernel` is the trial's.
[[nodiscard]] std::optional<std::string> objection_to(const Kernel& kernel, std::span<const Finding> trial,
                                                      std::span<const Finding> own);

}  // namespace wg::engine
