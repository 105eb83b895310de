#include "core/analysis/placement/sightings.h"

#include <algorithm>
#include <bit>

#include "core/trace/lanes.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

constexpr std::size_t kMostLoadSites = 4;

class Sighter {
 public:
  Sighter(const Array& array, const Geometry& geometry) : array_(array), geometry_(geometry) {}

  void follow(const Site& site, const WarpTrace& warp, const TraceEvent& event, ThreadId first_lane) {
    if (!is_access(site.kind) || event.space() != array_.space) return;
    const std::span<const std::uint64_t> addresses = active_addresses(warp, event);
    std::size_t rank = 0;
    for (LaneMask rest = event.mask(); rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(rest));
      const std::uint64_t byte = addresses[rank++] - array_.base;
      if (byte >= array_.bytes || has_lane(event.detail(), lane)) continue;
      seen_.is_read = seen_.is_read || traits_of(site).reads;
      seen_.is_written = seen_.is_written || traits_of(site).writes;
      const ThreadId thread{first_lane.block, first_lane.thread + lane};
      if (site.kind == SiteKind::Store) note(seen_.stores[thread], byte, site.bytes);
      if (site.kind != SiteKind::Load) continue;
      note(seen_.all_loads[thread], byte, site.bytes);
      if (loads_.size() < kMostLoadSites || loads_.contains(event.site()))
        note(loads_[event.site()][thread], byte, site.bytes);
    }
  }

  [[nodiscard]] ArraySightings take() {
    const auto tidy = [](Sightings& sightings) {
      std::erase_if(sightings, [](const auto& entry) { return entry.second.empty(); });
      for (auto& [thread, spots] : sightings) {
        std::ranges::sort(spots, {}, [](Spot spot) { return Spot{spot.z, spot.y, spot.x}; });
        spots.erase(std::ranges::unique(spots).begin(), spots.end());
      }
    };
    tidy(seen_.stores);
    tidy(seen_.all_loads);
    for (auto& [site, sightings] : loads_) tidy(seen_.loads.emplace_back(std::move(sightings)));
    return std::move(seen_);
  }

 private:
  void note(std::vector<Spot>& spots, std::uint64_t byte, std::uint32_t bytes) const {
    for (std::uint32_t part = 0; part < bytes && spots.size() < kMostSightings; part += geometry_.cell_bytes) {
      if (const std::optional<Spot> spot = geometry_.spot_of(byte + part)) spots.push_back(*spot);
    }
  }

  const Array& array_;
  const Geometry& geometry_;
  ArraySightings seen_;
  std::map<std::uint32_t, Sightings> loads_;
};

}  // namespace

ArraySightings sightings_of(const Kernel& kernel, const Launch& launch, const Array& array, const Geometry& geometry) {
  Sighter sighter(array, geometry);
  const std::uint64_t threads = launch.begin.block.volume();
  for (const auto& [block, trace] : launch.traces) {
    for (std::uint32_t warp = 0; warp < trace.warps.size(); ++warp) {
      for (const TraceEvent& event : trace.warps[warp].events)
        sighter.follow(kernel.sites[event.site()], trace.warps[warp], event, {block, warp * kWarpSize});
    }
  }
  ArraySightings seen = sighter.take();
  // A recording's masks are not checked against its blocks.
  const auto is_no_thread = [threads](const auto& entry) { return entry.first.thread >= threads; };
  std::erase_if(seen.stores, is_no_thread);
  std::erase_if(seen.all_loads, is_no_thread);
  for (Sightings& loads : seen.loads) std::erase_if(loads, is_no_thread);
  return seen;
}

}  // namespace wg
