// Finds the way through a line's statements that agrees with what was recorded.
#pragma once

#include <cstdint>
#include <optional>

#include "core/explain/working/context.h"
#include "core/explain/working/visit.h"

namespace wg {

/// Starts at the part `entry`. If the values cannot be explained, it is a blind attempt, which only has the way and the
/// tests; and if more than one way is possible, it is empty.
[[nodiscard]] std::optional<Attempt> explain_visit(WorkingContext& context, const Visit& visit, std::uint32_t entry);

}  // namespace wg
