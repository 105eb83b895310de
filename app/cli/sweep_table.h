// A sweep's trials as text, with the reasons for their verdicts and the best of them.
#pragma once

#include <span>
#include <string>

#include "core/trace/recording.h"

namespace wg::app::cli {

/// There must be a trial, and each must have its verdict.
[[nodiscard]] std::string sweep_table(const Recording& recording, const Launch& launch,
                                      std::span<const Launch* const> trials);

}  // namespace wg::app::cli
