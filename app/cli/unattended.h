// Follows a session to its end with no window.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>

#include "app/session/session.h"
#include "core/trace/recording.h"

namespace wg::app::cli {

/// As `detailed_launch`: everything is kept.
inline constexpr std::uint32_t kEveryLaunch = UINT32_MAX;
/// As `detailed_launch`: no detail is kept, as for a run that goes to a file.
inline constexpr std::uint32_t kNoLaunch = UINT32_MAX - 1;

/// Called for each Stopped of a live run, with the run so far. It must see to it that the program goes on.
using StopAnswer = std::function<void(const Recording&, Session&)>;

/// Passes a live program's output on to `program_out` and `err`, and compiler messages and the reason for the engine to
/// `err`. SIGINT, SIGTERM and SIGHUP cancel the run. The result always has an end. Traces, schedules and footprints,
/// which are the bulk of a run, are kept for `detailed_launch`, for trials, and for its neighbours,
/// with which it may be compared. With 0, only the first traces and footprints are kept, and no cells or steps. A run
/// that stops at launches needs an `answer`.
[[nodiscard]] Recording run_unattended(const SessionOptions& options, std::uint32_t detailed_launch,
                                       std::ostream& program_out, std::ostream& err, const StopAnswer& answer = {},
                                       build::BuildFacts* facts = nullptr);

}  // namespace wg::app::cli
