// Turns what a Recording has folded together back into events, to save it or to add it to another.
#pragma once

#include <vector>

#include "core/trace/recording.h"

namespace wg {

/// With the bytes of every layer.
[[nodiscard]] Cells event_of(const KeptCells& cells, std::uint32_t launch);

/// From its LaunchBegin to a LaunchEnd. If it has steps, its Twin must come first.
[[nodiscard]] std::vector<Event> events_of(const Launch& launch);

/// The whole run with its finished trials. One that has not ended is told as cancelled.
[[nodiscard]] std::vector<Event> events_of(const Recording& recording);

}  // namespace wg
