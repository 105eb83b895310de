#include "viz/model/timeline/folded_time.h"

#include <algorithm>

namespace wg::viz {

FoldedTime::FoldedTime(const RunTimeline& timeline) {
  constexpr double kLongestIdleShare = 0.5;
  constexpr double kFoldShare = 0.06;
  if (timeline.calls.empty()) return;
  all_ = timeline.calls.front().host;
  for (const TimedCall& timed : timeline.calls)
    all_ = {std::min(all_.start, timed.host.start), std::max({all_.end, timed.host.end, timed.stream.end})};
  // An estimate has no idle time but that of the calls themselves.
  if (!timeline.is_measured || timeline.busy_ns <= 0) return;
  std::vector<TimeSpan> busy = timeline.busy_spans();
  all_.start = std::min(all_.start, busy.front().start);
  busy.push_back({all_.end, all_.end});
  fold_length_ = kFoldShare * timeline.busy_ns;
  double idle_from = all_.start;
  for (const TimeSpan span : busy) {
    const bool is_outer = idle_from == all_.start || span.start == all_.end;
    if (span.start - idle_from > (is_outer ? 2 * fold_length_ : kLongestIdleShare * timeline.busy_ns)) {
      places_.push_back(place_of(idle_from));
      folds_.push_back({idle_from, span.start});
    }
    idle_from = span.end;
  }
}

double FoldedTime::place_of(double ns) const {
  const std::size_t later = std::ranges::upper_bound(folds_, ns, {}, &TimeSpan::start) - folds_.begin();
  if (later == 0) return ns - all_.start;
  const TimeSpan fold = folds_[later - 1];
  return places_[later - 1] + fold_length_ * std::min(1.0, (ns - fold.start) / fold.length()) +
         std::max(0.0, ns - fold.end);
}

}  // namespace wg::viz
