// Whether a launch's counts have all of its traffic.
#pragma once

#include <algorithm>

#include "core/trace/recording.h"

namespace wg {

/// Its totals of memory traffic are then only the least that they can be.
[[nodiscard]] inline bool leaves_traffic_out(const Launch& launch) {
  return std::ranges::any_of(launch.notices, [](const Notice& notice) {
    return notice.kind == NoticeKind::Uncounted && !notice.is_only_inexact;
  });
}

}  // namespace wg
