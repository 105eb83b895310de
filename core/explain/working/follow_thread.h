// Follows a thread's steps through the source, function by function and turn by turn.
#pragma once

#include <cstddef>

#include "core/explain/working/context.h"

namespace wg {

[[nodiscard]] ThreadWorking follow_thread(WorkingContext& context, ThreadId thread, std::size_t most_steps);

}  // namespace wg
