// Judges a run by what it printed and wrote to files, where its launch's arrays cannot be compared.
#pragma once

#include "app/session/constants/run_verdict.h"

namespace wg::app {

/// Both runs must have the launch.
[[nodiscard]] Verdict judge_by_output(const ObservedRun& own, const ObservedRun& tried, const ControlSource& controls);

}  // namespace wg::app
