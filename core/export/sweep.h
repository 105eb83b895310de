// Trials of one launch, as files for other programs. docs/reference/json.md lists the keys and columns.
#pragma once

#include <span>
#include <string>

#include "core/trace/recording.h"

namespace wg {

/// `trials` are of `launch`, and may be of shapes or of a constant. Those that have no verdict yet are left out.
[[nodiscard]] std::string sweep_json(const Recording& recording, const Launch& launch,
                                     std::span<const Launch* const> trials);
[[nodiscard]] std::string sweep_csv(const Recording& recording, std::span<const Launch* const> trials);

}  // namespace wg
