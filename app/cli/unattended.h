// Follows a session to its end with no window.
#pragma once

#include <ostream>

#include "app/cli/sweep.h"
#include "app/session/session.h"
#include "core/trace/recording.h"

namespace wg::app::cli {

/// As `detailed_launch`: everything is kept.
inline constexpr std::uint32_t kEveryLaunch = UINT32_MAX;

/// Passes a live program's output on to `program_out` and `err`, and compiler messages and the reason for the engine to
/// `err`. SIGINT, SIGTERM and SIGHUP cancel the run. The result always has an end. Traces, schedules and footprints,
/// which are the bulk of a run, are kept for `detailed_launch` only; the last two also for its neighbours,
/// with which it may be compared. With 0, only the first traces are kept, for advice, and no cells or steps. The run
/// must stop at launches if, and only if, `sweep` names some.
[[nodiscard]] Recording run_unattended(const SessionOptions& options, std::uint32_t detailed_launch,
                                       std::ostream& program_out, std::ostream& err, const SweepOptions& sweep = {},
                                       build::BuildFacts* facts = nullptr);

}  // namespace wg::app::cli
