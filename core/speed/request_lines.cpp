#include "core/speed/request_lines.h"

#include <algorithm>

#include "core/analysis/divide_up.h"
#include "core/speed/line_cache.h"

namespace wg {

void visit_line_requests(const Kernel& kernel, const BlockTrace& trace,
                         const std::function<bool(const LineRequest&)>& visit) {
  constexpr std::uint64_t kFirstLocalLine = std::uint64_t{1} << 60;
  constexpr std::uint64_t kLocalLinesOfAWarp = std::uint64_t{1} << 32;
  LineRequest each;
  bool goes_on = true;
  for (std::size_t round = 0; std::exchange(goes_on, false); ++round) {
    bool is_enough = false;
    for (std::uint32_t number = 0; number < trace.warps.size(); ++number) {
      const WarpTrace& warp = trace.warps[number];
      if (round >= warp.events.size()) continue;
      goes_on = true;
      const TraceEvent& event = warp.events[round];
      if (event.space() != Space::Global && event.space() != Space::Local) continue;
      each.event = {number, round};
      each.site = event.site();
      each.request = machine_request(kernel.sites[event.site()], warp, event);
      each.lines.clear();
      const std::uint64_t first = event.space() == Space::Local ? kFirstLocalLine + number * kLocalLinesOfAWarp : 0;
      for (const Sector& sector : sectors_of(each.request)) {
        const std::uint64_t line = first + sector.address / kLineBytes;
        if (each.lines.empty() || each.lines.back().line != line) each.lines.push_back({line});
        each.lines.back().sectors |= 1U << (sector.address % kLineBytes / kSectorBytes);
      }
      if (!each.lines.empty() && !visit(each)) is_enough = true;
    }
    if (is_enough) return;
  }
}

std::uint32_t l1_cycles_of(const LineRequest& request) {
  constexpr std::size_t kLinesAtOnce = 4;
  const std::size_t lines = request.lines.size();
  if (lines == 1) return 1;
  std::uint64_t banked = request.request.bytes / kBankBytes;
  if (request.request.space == Space::Global) {
    Request as_shared = request.request;
    as_shared.space = Space::Shared;
    as_shared.kind = SiteKind::Load;
    banked = cost_of(as_shared).cost;
  }
  return static_cast<std::uint32_t>(std::max<std::uint64_t>(banked, divide_up(lines, kLinesAtOnce)));
}

}  // namespace wg
