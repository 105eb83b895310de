// Which of a launch's results nothing ever reads: no later kernel, and no copy.
#pragma once

#include <vector>

#include "core/trace/recording.h"

namespace wg {

/// For each cell of a window of the launch. Empty where that cannot be known: before the program has ended, in memory
/// that the host can read unseen, or if something later is not recorded closely enough.
[[nodiscard]] std::vector<bool> unread_cells(const Recording& recording, const Launch& launch, const KeptCells& cells);

}  // namespace wg
