#include "core/analysis/costs/waste.h"
#include "core/analysis/costs/lane_copy.h"

#include <algorithm>
#include <bit>
#include <map>

#include "core/analysis/costs/request_cost.h"
#include "core/analysis/races/moments.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

/// A request that starts inside a sector costs a quarter more, and the cache makes up for it.
constexpr double kLeastRatio = 1.5;
/// A warp that spans two rows of a matrix needs one sector more, whatever the kernel does.
constexpr std::uint64_t kLeastWastedSectors = 2;
/// Less than one part in this many of the launch's traffic is not worth changing.
constexpr std::uint64_t kLeastShare = 20;
/// Loops repeat their patterns long before this, and a report has thousands of launches.
constexpr std::size_t kMaxEventsOfAWarp = 64;

std::uint64_t excess(const Tally& tally) { return tally.cost - std::min(tally.cost, tally.ideal); }

std::optional<WasteKind> kind_of(const Kernel& kernel, const SiteCount& count) {
  const Tally& tally = count.tally;
  switch (kernel.sites[count.site].kind) {
    case SiteKind::Load:
    case SiteKind::Store:
      break;
    case SiteKind::Branch:
      return tally.cost > 0 ? std::optional(WasteKind::Divergence) : std::nullopt;
    case SiteKind::Atomic:  // Where it lands is up to the data, and no layout helps.
    case SiteKind::Barrier:
    case SiteKind::WarpSync:
    case SiteKind::Shuffle:
    case SiteKind::Fence:
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
    case SiteKind::Texel:
    case SiteKind::Exit:
    case SiteKind::Trap:
      return std::nullopt;
  }
  // What a copy that skips L1 costs in shared memory is no matter of banks.
  if (const Site& site = kernel.sites[count.site];
      count.space == Space::Shared && is_lane_copy(site) && lane_copy_of(site).skips_l1)
    return std::nullopt;
  // Unoptimised code keeps in local memory what would otherwise be in registers.
  if (count.space == Space::Local) return kernel.debug ? std::nullopt : std::optional(WasteKind::LocalMemory);
  if (tally.ideal == 0 || static_cast<double>(tally.cost) < kLeastRatio * static_cast<double>(tally.ideal))
    return std::nullopt;
  if (count.space == Space::Shared) return WasteKind::BankConflict;
  if (count.space == Space::Global && excess(tally) >= kLeastWastedSectors * tally.requests)
    return WasteKind::Uncoalesced;
  return std::nullopt;
}

/// Calls `visit(id)` for events of the sites. Warp 0 does not come first: its row, column and bank are all 0.
template <typename Visit>
void visit_events(const BlockTrace& trace, const Waste& waste, Visit visit) {
  for (std::size_t turn = 0; turn < trace.warps.size(); ++turn) {
    const auto warp = static_cast<std::uint32_t>((turn + trace.warps.size() / 6) % trace.warps.size());
    const std::vector<TraceEvent>& events = trace.warps[warp].events;
    std::size_t seen = 0;
    for (std::size_t index = 0; index < events.size() && seen < kMaxEventsOfAWarp; ++index) {
      if (std::ranges::count(waste.sites, events[index].site()) == 0) continue;
      // A generic site can reach other spaces too.
      if (events[index].space() != waste.space()) continue;
      if (waste.kind == WasteKind::Divergence && !splits(events[index])) continue;
      ++seen;
      visit(EventId{warp, index});
    }
  }
}

/// The middle one first, which the edges of the data do not affect.
std::vector<const BlockTrace*> traces_of(const Launch& launch) {
  std::vector<const BlockTrace*> traces;
  traces.reserve(launch.traces.size());
  for (const auto& [block, trace] : launch.traces) traces.push_back(&trace);
  std::ranges::rotate(traces, traces.begin() + std::ssize(traces) / 2);
  return traces;
}

void find_costliest(const Kernel& kernel, const Launch& launch, Waste& waste) {
  std::uint64_t most = 0;
  for (const BlockTrace* trace : traces_of(launch)) {
    visit_events(*trace, waste, [&](EventId id) {
      const WarpTrace& warp = trace->warps[id.warp];
      const TraceEvent& event = warp.events[id.index];
      const Tally cost = cost_of(machine_request(kernel.sites[event.site()], warp, event));
      const std::uint64_t amount = waste.kind == WasteKind::LocalMemory ? cost.cost : excess(cost);
      if (amount > most) waste.example = {trace, id};
      most = std::max(most, amount);
    });
    if (waste.example) return;
  }
}

/// What one side of a split does next.
enum class Sequel { Waits, WorksAlone, Rejoins };

Sequel sequel_of(const Kernel& kernel, const WarpTrace& warp, std::size_t index, LaneMask lanes) {
  for (const TraceEvent& later : std::span(warp.events).subspan(index + 1)) {
    if ((later.mask() & lanes) == 0) continue;
    const SiteKind kind = kernel.sites[later.site()].kind;
    if (kind == SiteKind::Exit || traits_of(kind).synchronises == Synchronises::Block) break;
    return (later.mask() & ~lanes) == 0 ? Sequel::WorksAlone : Sequel::Rejoins;
  }
  return Sequel::Waits;
}

/// A bounds check, a halo, a leading lane and the end of a reduction all cut one stretch out of a row of threads, and
/// no other numbering of the threads would avoid that. Lanes that alternate, or two large parties, are another matter.
bool is_avoidable(const Kernel& kernel, const BlockTrace& trace, EventId id, Dim3 block) {
  const WarpTrace& warp = trace.warps[id.warp];
  const TraceEvent& event = warp.events[id.index];
  std::optional<bool> last;
  int changes = 0;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if ((id.warp * kWarpSize + lane) % block.x == 0) {
      last.reset();
      changes = 0;
    }
    if (!has_lane(event.mask(), lane)) continue;
    const bool jumps = has_lane(event.detail(), lane);
    if (std::exchange(last, jumps) == !jumps && ++changes > 2) return true;
  }
  const LaneMask jumped = event.mask() & event.detail();
  const LaneMask stayed = event.mask() & ~jumped;
  if (3 * std::min(std::popcount(jumped), std::popcount(stayed)) < static_cast<int>(kWarpSize)) return false;
  // Where only one side has work of its own, the other merely skips it.
  const Sequel sequel = sequel_of(kernel, warp, id.index, jumped);
  return sequel != Sequel::Waits && sequel == sequel_of(kernel, warp, id.index, stayed);
}

/// Also gives it its example.
bool judge_divergence(const Kernel& kernel, const Launch& launch, Waste& waste) {
  const Tally& tally = waste.tally;
  const Dim3 block = launch.begin.block;
  const std::uint64_t warps = launch.begin.grid.volume() * warps_in(block);
  // A loop that lanes leave at different times splits seldom, but runs on with few lanes.
  const bool thins_out =
      tally.cost >= 4 * warps && 3 * tally.lanes * warps_in(block) <= 2 * tally.requests * block.volume();
  if (!thins_out && (2 * tally.cost < tally.requests || 2 * tally.cost < warps)) return false;
  std::size_t seen = 0;
  std::size_t avoidable = 0;
  for (const BlockTrace* trace : traces_of(launch)) {
    visit_events(*trace, waste, [&](EventId id) {
      const bool counts = is_avoidable(kernel, *trace, id, block);
      if (seen++ == 0 || (counts && avoidable == 0)) waste.example = {trace, id};
      avoidable += counts ? 1 : 0;
    });
    if (seen > 0) break;
  }
  return thins_out || 2 * avoidable > seen;
}

}  // namespace

Space Waste::space() const {
  if (kind == WasteKind::Uncoalesced) return Space::Global;
  if (kind == WasteKind::BankConflict) return Space::Shared;
  return kind == WasteKind::LocalMemory ? Space::Local : Space::None;
}

std::uint64_t Waste::amount() const {
  return kind == WasteKind::Divergence || kind == WasteKind::LocalMemory ? tally.cost : excess(tally);
}

std::vector<Waste> find_waste(const Kernel& kernel, const Launch& launch) {
  std::map<std::pair<WasteKind, SourceLine>, Waste> by_line;
  std::uint64_t dearest_local = 0;
  for (const SiteCount& count : launch.counts->sites) {
    const std::optional<WasteKind> kind = kind_of(kernel, count);
    if (!kind) continue;
    const SourceLine line{kernel.sites[count.site].file, kernel.sites[count.site].line};
    const bool is_local = kind == WasteKind::LocalMemory;
    Waste& waste = by_line.try_emplace({*kind, is_local ? SourceLine{} : line}, Waste{*kind, line}).first->second;
    waste.sites.push_back(count.site);
    waste.tally += count.tally;
    if (is_local && count.tally.cost > dearest_local) {
      dearest_local = count.tally.cost;
      waste.line = line;
    }
  }
  const Totals totals = totals_of(kernel, *launch.counts);
  const std::uint64_t sectors = totals.global_sectors() + totals.local_load.cost + totals.local_store.cost;
  std::vector<Waste> found;
  for (auto& [key, waste] : by_line) {
    if (waste.kind == WasteKind::Divergence) {
      if (!judge_divergence(kernel, launch, waste)) continue;
    } else {
      if (waste.amount() * kLeastShare < (waste.kind == WasteKind::BankConflict ? totals.shared().cost : sectors))
        continue;
      // Stores alone are the arguments of printf.
      if (waste.kind == WasteKind::LocalMemory && totals.local_load.requests == 0) continue;
      find_costliest(kernel, launch, waste);
    }
    found.push_back(std::move(waste));
  }
  std::ranges::stable_sort(found, std::greater(), &Waste::amount);
  return found;
}

}  // namespace wg
