#include "core/analysis/arrays/writers.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/trace/cluster_address.h"
#include "core/trace/operands.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

bool copies_into_shared(const Site& site) {
  return site.kind == SiteKind::BulkCopy && copy_destination(site) == Space::Shared;
}

bool copy_reaches(const WarpTrace& warp, const TraceEvent& copy, std::uint64_t address) {
  for (LaneMask rest = good_lanes(copy); rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    const CopiedRows rows(operands_in<TracedCopy>(value_of(warp, copy, lane)));
    if (address - ClusterAddress::of(address_of(warp, copy, lane)).offset < std::uint64_t{rows.size()} * rows.pitch())
      return true;
  }
  return false;
}

}  // namespace

bool is_shared_filled_unseen(std::span<const Site> sites, const LaunchBegin& begin) {
  return begin.cluster.volume() > 1 || std::ranges::any_of(sites, copies_into_shared);
}

std::optional<LaneAccess> last_shared_writer(const Kernel& kernel, const BlockTrace& trace, std::uint64_t address,
                                             std::uint64_t clock) {
  std::optional<LaneAccess> writer;
  std::uint64_t written_at = 0;
  for (std::uint32_t w = 0; w < trace.warps.size(); ++w) {
    const WarpTrace& warp = trace.warps[w];
    if (warp.capped && (warp.events.empty() || warp.events.back().clock() < clock)) return std::nullopt;
    for (std::size_t index = 0; index < warp.events.size(); ++index) {
      const TraceEvent& event = warp.events[index];
      const Site& site = kernel.sites[event.site()];
      if (event.clock() >= clock || event.clock() < written_at) continue;
      if (copies_into_shared(site) && copy_reaches(warp, event, address)) {
        writer.reset();
        written_at = event.clock();
      }
      if (event.space() != Space::Shared || !traits_of(site).writes) continue;
      const std::uint64_t* start = &warp.addresses[event.first_address()];
      for (LaneMask rest = event.mask(); rest != 0; rest &= rest - 1, ++start) {
        const auto lane = static_cast<std::uint32_t>(std::countr_zero(rest));
        if (address - *start >= site.bytes || !has_lane(good_lanes(event), lane)) continue;
        writer = LaneAccess{{w, index}, lane, address};
        written_at = event.clock();
      }
    }
  }
  return writer;
}

std::optional<LaneAccess> copied_load(const Kernel& kernel, const BlockTrace& trace, LaneAccess store) {
  const WarpTrace& warp = trace.warps[store.id.warp];
  const TraceEvent& stored = warp.events[store.id.index];
  const Site& site = kernel.sites[stored.site()];
  if (site.copies < 0) return std::nullopt;
  for (std::size_t index = store.id.index; index-- > 0;) {
    const TraceEvent& load = warp.events[index];
    if (std::cmp_not_equal(load.site(), site.copies) || !has_lane(load.mask(), store.lane)) continue;
    if (has_lane(load.detail(), store.lane)) break;
    for (std::uint32_t byte = 0; byte < site.bytes; ++byte) {
      if (bits_at(value_of(warp, stored, store.lane), byte, 1) !=
          bits_at(value_of(warp, load, store.lane), site.copies_from_byte + byte, 1)) {
        return std::nullopt;
      }
    }
    const std::uint64_t inside = store.address - address_of(warp, stored, store.lane);
    return LaneAccess{
        {store.id.warp, index}, store.lane, address_of(warp, load, store.lane) + site.copies_from_byte + inside};
  }
  return std::nullopt;
}

}  // namespace wg
