#include "viz/model/traced_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "core/analysis/elements.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

/// A warp's last event has no recorded end; it is drawn this share of the warp's mean event long.
constexpr double kLastEventShare = 0.25;

std::uint32_t common_run_length(const std::vector<ArrayShare::Touch>& sectors) {
  std::uint32_t common = 0;
  std::uint32_t run = 0;
  for (std::size_t i = 0; i < sectors.size(); ++i) {
    ++run;
    if (i + 1 < sectors.size() && sectors[i + 1].address == sectors[i].address + kSectorBytes) continue;
    if (common != 0 && run != common) return 0;
    common = std::exchange(run, 0);
  }
  return common;
}

}  // namespace

TracedBlock::TracedBlock(const Kernel& kernel, const Launch& launch, const BlockTrace& trace)
    : kernel_(&kernel),
      launch_(&launch),
      trace_(&trace),
      row_elements_(infer_row_elements(launch.arrays, kernel, launch.begin.block, trace)) {
  time_events();
  find_shares();
}

void TracedBlock::time_events() {
  for (const WarpTrace& warp : trace_->warps) {
    std::vector<Span>& spans = spans_.emplace_back();
    wastes_.emplace_back(warp.events.size());
    std::size_t barriers = 0;
    for (const TraceEvent& event : warp.events) {
      // Diverged lanes can report the same clock, or an earlier one, and each event needs a moment of its own.
      const double start = std::max(static_cast<double>(event.clock()), spans.empty() ? 0 : spans.back().start + 1);
      if (!spans.empty()) spans.back().end = start;
      spans.push_back({start, start + 1});
      if (kernel_->sites[event.site()].kind != SiteKind::Barrier) continue;
      if (barriers == barrier_releases_.size()) barrier_releases_.push_back(start);
      barrier_releases_[barriers] = std::max(barrier_releases_[barriers], start);
      ++barriers;
    }
    if (spans.empty()) continue;
    spans.back().end +=
        kLastEventShare * (spans.back().start - spans.front().start) / static_cast<double>(spans.size());
    duration_ = std::max(duration_, spans.back().end);
  }
}

void TracedBlock::find_shares() {
  std::vector<std::vector<ArrayShare::Touch>> touches(launch_->arrays.size());
  for (std::uint32_t w = 0; w < trace_->warps.size(); ++w) {
    const WarpTrace& warp = trace_->warps[w];
    for (std::size_t i = 0; i < warp.events.size(); ++i) {
      const TraceEvent& event = warp.events[i];
      if (event.space() != Space::Global) continue;
      std::optional<std::uint64_t> previous;
      for (const std::uint64_t address :
           std::span(warp.addresses).subspan(event.first_address(), std::popcount(event.mask()))) {
        const std::uint64_t sector = address - address % kSectorBytes;
        if (std::exchange(previous, sector) == sector) continue;
        const auto array = array_at(launch_->arrays, Space::Global, address);
        if (array) touches[*array].push_back({sector, spans_[w][i].start});
      }
    }
  }
  for (std::size_t array = 0; array < touches.size(); ++array) {
    std::vector<ArrayShare::Touch>& sectors = touches[array];
    if (sectors.empty()) continue;
    std::ranges::sort(sectors, {}, [](const ArrayShare::Touch& t) { return std::pair(t.address, t.first_clock); });
    sectors.erase(std::ranges::unique(sectors, {}, &ArrayShare::Touch::address).begin(), sectors.end());
    const std::uint32_t run_length = common_run_length(sectors);
    shares_.push_back({array, std::move(sectors), run_length});
  }
  std::ranges::stable_sort(shares_, {}, [](const ArrayShare& share) {
    return std::ranges::min(share.sectors, {}, &ArrayShare::Touch::first_clock).first_clock;
  });
}

bool TracedBlock::capped() const { return std::ranges::any_of(trace_->warps, &WarpTrace::capped); }

std::optional<EventId> TracedBlock::event_at(std::uint32_t warp, double clock) const {
  const std::vector<Span>& spans = spans_[warp];
  if (spans.empty()) return std::nullopt;
  const auto begun = std::ranges::upper_bound(spans, clock, {}, &Span::start) - spans.begin();
  return EventId{warp, static_cast<std::size_t>(std::max<std::ptrdiff_t>(begun - 1, 0))};
}

Tally TracedBlock::cost(EventId id) const {
  if (!is_access(site(id).kind)) return {};
  return cost_of(machine_request(site(id), trace_->warps[id.warp], event(id)));
}

bool TracedBlock::wastes(EventId id) const {
  std::optional<bool>& known = wastes_[id.warp][id.index];
  if (!known) {
    const LaneMask jumped = event(id).mask() & event(id).detail();
    known = site(id).kind == SiteKind::Branch ? jumped != 0 && jumped != event(id).mask() : is_wasteful(cost(id));
  }
  return *known;
}

std::optional<EventId> TracedBlock::costliest() const {
  std::optional<EventId> best;
  std::tuple<bool, double, bool, std::uint64_t> best_rank;
  for (std::size_t turn = 0; turn < spans_.size(); ++turn) {
    // Among equals, not warp 0: its row, column and bank are all 0, which hides how they relate.
    const auto warp = static_cast<std::uint32_t>((turn + spans_.size() / 6) % spans_.size());
    for (std::size_t index = 0; index < spans_[warp].size(); ++index) {
      const EventId id{warp, index};
      const Tally tally = cost(id);
      const bool bad = faulting_lanes(site(id), event(id)) != 0;
      // Where nothing is wasted, a kernel that uses shared memory is about its shared loads.
      const bool shared_load =
          tally.requests != 0 && event(id).space() == Space::Shared && site(id).kind != SiteKind::Store;
      const std::tuple rank{bad, cost_ratio(tally), shared_load, tally.cost};
      if (best && rank <= best_rank) continue;
      best = id;
      best_rank = rank;
    }
  }
  return best;
}

EventDetail TracedBlock::detail(EventId id) const {
  const WarpTrace& warp = trace_->warps[id.warp];
  EventDetail result{id, &warp, &event(id), &site(id),
                     story_of(*kernel_, launch_->arrays, row_elements_, warp, event(id))};
  if (!is_access(site(id).kind)) return result;
  result.array = array_of(launch_->arrays, warp, event(id));
  result.request = machine_request(site(id), warp, event(id));
  result.cost = cost_of(result.request);
  if (result.request.mask == 0) {
    result.request.bytes = site(id).bytes;
    result.request.mask = event(id).mask();
    result.request.addresses = addresses_of(warp, event(id));
  }
  result.request.mask &= ~event(id).detail();
  if (result.request.space != Space::Shared) {
    result.sectors = sectors_of(result.request);
  } else if (result.cost.requests != 0) {
    result.wavefronts = wavefronts_of(result.request);
  }
  return result;
}

std::vector<ThreadTouch> TracedBlock::touches(std::uint32_t warp, std::uint32_t lane) const {
  std::vector<ThreadTouch> result;
  for (const TraceEvent& access : trace_->warps[warp].events) {
    const SiteKind kind = kernel_->sites[access.site()].kind;
    if (!is_access(kind) || !has_lane(access.mask(), lane)) continue;
    const std::uint64_t address = address_of(trace_->warps[warp], access, lane);
    const auto array = array_at(launch_->arrays, access.space(), address);
    const auto same = std::ranges::find_if(result, [&](const ThreadTouch& touch) {
      return touch.kind == kind && touch.space == access.space() && touch.array == array;
    });
    if (same == result.end()) {
      result.push_back({kind, access.space(), array, address, 1});
    } else {
      ++same->count;
    }
  }
  return result;
}

std::string TracedBlock::element(Space space, std::uint64_t address) const {
  const auto array = array_at(launch_->arrays, space, address);
  if (!array) return fmt::format("{} {:#x}", space_name(space), address);
  return element_text(launch_->arrays[*array], row_elements_[*array], address);
}

}  // namespace wg
