#include <fmt/format.h>

#include <algorithm>

#include "viz/views/speed/speed_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

void paint_scheduler(const Frame& frame, Rect area, const SchedulerRun& run, float played) {
  constexpr float kWarpNameWidth = 130;
  constexpr float kTallestWarp = 110;
  Canvas& canvas = frame.canvas;
  Rect key = area.cut_bottom(size::kHeading);
  legend(canvas, key, frame.theme.running, "issues");
  legend(canvas, key, frame.theme.global, "waits for a result", Swatch::Underline);
  legend(canvas, key, frame.theme.faint, "ready, but must take its turn", Swatch::Hatched);
  legend(canvas, key, frame.theme.waste, "idle", Swatch::Hatched);
  Rect own = area.cut_top(size::kControl + size::kPad).inset(0, size::kGap);
  canvas.text(own.cut_left(kWarpNameWidth), "scheduler", font::kSmallBold, frame.theme.text);
  const Rect names = area.cut_left(kWarpNameWidth);
  const float height = std::min(kTallestWarp, area.h / static_cast<float>(run.warps));
  const auto row_of = [&](Rect column, std::uint32_t warp) {
    return Rect{column.x, column.y + height * static_cast<float>(warp), column.w, height};
  };
  for (std::uint32_t warp = 0; warp < run.warps; ++warp) {
    if (height >= font::kTiny.size || warp % 2 == 0)
      canvas.text(row_of(names, warp), fmt::format("warp {}", warp), font::kTiny, frame.theme.muted);
  }
  const double now = played * run.cycles;
  const auto stretch = [&](Rect row, double from, double to) {
    return row.span(fraction(std::min(from, now), run.cycles), fraction(std::min(to, now), run.cycles));
  };
  canvas.fill(own, frame.theme.panel, size::kCellRadius);
  double free_since = 0;
  for (const SchedulerRun::Turn& turn : run.turns) {
    if (const Rect idle = stretch(own, std::exchange(free_since, turn.end), turn.start); !idle.empty())
      canvas.hatch(idle, frame.theme.waste);
    const Rect row = row_of(area, turn.warp).inset(0, height / 8);
    if (const Rect ready = stretch(row.inset(0, row.h / 4), turn.ready, turn.start); !ready.empty())
      canvas.hatch(ready, frame.theme.faint);
    if (const Rect wait = stretch(row.centered(row.w, size::kTight), turn.end, turn.waited_until); !wait.empty())
      canvas.fill(wait, frame.theme.half(frame.theme.global));
    if (turn.start >= now) continue;
    for (Rect issue : {stretch(row, turn.start, turn.end), stretch(own, turn.start, turn.end)}) {
      issue.w = std::max(issue.w, size::kLine);
      canvas.fill(issue, frame.theme.running, size::kCellRadius);
    }
  }
}

}  // namespace wg::viz
