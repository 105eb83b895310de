#include "core/analysis/writers.h"

#include "core/analysis/elements.h"
#include "core/trace/lanes.h"

namespace wg {

std::optional<Writer> last_shared_writer(const Kernel& kernel, const BlockTrace& trace, std::uint64_t address,
                                         std::uint64_t clock) {
  std::optional<Writer> writer;
  std::uint64_t written_at = 0;
  for (std::uint32_t w = 0; w < trace.warps.size(); ++w) {
    const WarpTrace& warp = trace.warps[w];
    if (warp.capped && (warp.events.empty() || warp.events.back().clock() < clock)) return std::nullopt;
    for (const TraceEvent& event : warp.events) {
      const Site& site = kernel.sites[event.site()];
      if (event.space() != Space::Shared || site.kind == SiteKind::Load) continue;
      if (event.clock() >= clock || event.clock() < written_at) continue;
      for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
        if (!has_lane(event.mask() & ~event.detail(), lane)) continue;
        if (address - address_of(warp, event, lane) >= site.bytes) continue;
        writer = Writer{w * kWarpSize + lane, event.site()};
        written_at = event.clock();
      }
    }
  }
  return writer;
}

}  // namespace wg
