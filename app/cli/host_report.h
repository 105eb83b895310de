// The host's side of a report: its copies, where the time goes, and the findings that belong to no launch.
#pragma once

#include <string>

#include "core/export/json_parts.h"
#include "core/speed/timeline/run_timeline.h"

namespace wg::app::cli {

/// Whole lines; empty if there is nothing to say.
[[nodiscard]] std::string host_text(const Recording& recording, const RunTimeline& timeline);

/// Adds `copies` and `timeline`.
void add_host_json(Json& report, const Recording& recording, const RunTimeline& timeline);

}  // namespace wg::app::cli
