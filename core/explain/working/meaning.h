// What a name in the source stands for, at a moment of a thread.
#pragma once

#include "core/explain/working/context.h"

namespace wg {

/// As Workings::values().
[[nodiscard]] std::vector<HeldValue> latest_values(WorkingContext& context, std::uint32_t function, ThreadId thread,
                                                   std::size_t steps_taken);

/// As Workings::meaning().
[[nodiscard]] std::optional<Meaning> meaning_of(WorkingContext& context, std::string_view name, SourceLine line,
                                                ThreadId thread, std::size_t steps_taken);

}  // namespace wg
