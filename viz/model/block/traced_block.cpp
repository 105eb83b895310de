#include "viz/model/block/traced_block.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/races/moments.h"
#include "core/explain/async_story.h"
#include "core/explain/guard_story.h"
#include "core/explain/wording.h"
#include "core/trace/site_traits.h"

namespace wg::viz {
namespace {

/// A value is followed back through at most this many places in shared memory.
constexpr int kMaxHops = 4;
/// Up to one thread in this many are few.
constexpr std::size_t kFewShare = 3;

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

std::span<const std::uint64_t> addresses_in(const WarpTrace& warp, const TraceEvent& access) {
  return active_addresses(warp, access);
}

/// Whether two accesses at one site differ only by whole rows of banks, so that they cost the same.
bool is_moved_copy(const WarpTrace& warp, const TraceEvent& access, const TraceEvent& other) {
  if (access.mask() != other.mask() || access.space() != other.space() || access.detail() != other.detail())
    return false;
  const std::uint64_t shift = warp.addresses[access.first_address()] - warp.addresses[other.first_address()];
  return shift % (kBanks * kBankBytes) == 0 &&
         std::ranges::equal(addresses_in(warp, access), addresses_in(warp, other),
                            [&](std::uint64_t a, std::uint64_t b) { return a - b == shift; });
}

void sort_distinct(std::vector<std::int64_t>& cells) {
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
}

/// Some of a block's threads, as the lanes of each warp.
using Threads = std::array<LaneMask, kWarpSize>;

std::size_t count_of(const Threads& threads) {
  std::size_t count = 0;
  for (const LaneMask lanes : threads) count += std::popcount(lanes);
  return count;
}

/// `by_site` has the threads that come to each site.
ExtraWork extra_work_of(const Kernel& kernel, const std::vector<Threads>& by_site) {
  std::size_t most = 0;
  for (std::size_t index = 0; index < by_site.size(); ++index) {
    if (is_access(kernel.sites[index].kind)) most = std::max(most, count_of(by_site[index]));
  }
  ExtraWork work;
  Threads few{};
  for (std::size_t index = 0; index < by_site.size(); ++index) {
    const Site& site = kernel.sites[index];
    const std::size_t count = count_of(by_site[index]);
    if (!is_access(site.kind) || site.by_rows || count == 0 || count * kFewShare > most) continue;
    std::ranges::transform(few, by_site[index], few.begin(), std::bit_or());
    if (site.file >= 0) work.lines.insert(site.line);
  }
  if (2 * count_of(few) > most) return {};  // The block divides its work, and no part is the exception.
  for (std::uint32_t thread = 0; thread < kWarpSize * kWarpSize; ++thread) {
    if (has_lane(few[thread / kWarpSize], thread % kWarpSize)) work.threads.push_back(thread);
  }
  return work;
}

}  // namespace

std::map<std::uint64_t, LaneMask> EventDetail::lanes_by_address() const {
  std::map<std::uint64_t, LaneMask> lanes;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (has_lane(request.mask, lane)) lanes[request.addresses[lane]] |= 1U << lane;
  }
  return lanes;
}

TracedBlock::TracedBlock(const Kernel& kernel, const Launch& launch, const BlockTrace& trace,
                         const Recording* recording)
    : kernel_(&kernel),
      launch_(&launch),
      trace_(&trace),
      recording_(recording),
      arrays_(shaped_arrays(kernel, launch)),
      order_(kernel, trace) {
  for (const WarpTrace& warp : trace.warps) wastes_.emplace_back(warp.events.size());
  count_accesses();
  survey_sites();
  find_shares();
}

void TracedBlock::count_accesses() {
  access_counts_.resize(trace_->warps.size() * kWarpSize);
  for (const EventId id : order_.interleaved()) {
    if (site(id).kind == SiteKind::BulkCopy && good_lanes(event(id)) != 0) bulk_copies_.push_back(id);
    if (!is_access(site(id).kind)) continue;
    const LaneMask mask = event(id).mask();
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane)
      access_counts_[id.warp * kWarpSize + lane] += has_lane(mask, lane) ? 1 : 0;
    const Array* last = nullptr;
    for (LaneMask lanes = good_lanes(event(id)); lanes != 0; lanes &= lanes - 1) {
      const std::uint64_t address = address_of(trace_->warps[id.warp], event(id), std::countr_zero(lanes));
      if (last != nullptr && address - last->base < last->bytes) continue;
      const auto array = array_at(launch_->arrays, event(id).space(), address);
      if (!array) continue;
      last = &launch_->arrays[*array];
      if (std::ranges::count(touched_arrays_, *array) == 0) touched_arrays_.push_back(*array);
    }
  }
  access_counts_.resize(launch_->begin.block.volume());
}

void TracedBlock::find_shares() {
  std::vector<std::vector<ArrayShare::Touch>> touches(launch_->arrays.size());
  for (std::uint32_t w = 0; w < trace_->warps.size(); ++w) {
    const WarpTrace& warp = trace_->warps[w];
    for (std::size_t i = 0; i < warp.events.size(); ++i) {
      const TraceEvent& event = warp.events[i];
      if (event.space() != Space::Global) continue;
      std::optional<std::uint64_t> previous;
      for (LaneMask lanes = good_lanes(event); lanes != 0; lanes &= lanes - 1) {
        const std::uint64_t address = address_of(warp, event, std::countr_zero(lanes));
        const std::uint64_t sector = address - address % kSectorBytes;
        if (std::exchange(previous, sector) == sector) continue;
        const auto array = array_at(launch_->arrays, Space::Global, address);
        if (array) touches[*array].push_back({sector, order_.start({w, i})});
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

Tally TracedBlock::cost(EventId id) const {
  if (!is_access(site(id).kind)) return {};
  return cost_of(machine_request(site(id), trace_->warps[id.warp], event(id)));
}

bool TracedBlock::wastes(EventId id) const {
  std::optional<bool>& known = wastes_[id.warp][id.index];
  if (!known)
    known = site(id).kind == SiteKind::Branch ? splits(event(id)) && !guards().has(event(id).site())
                                              : is_wasteful(cost(id));
  return *known;
}

const Guards& TracedBlock::guards() const {
  if (!guards_) guards_.emplace(*kernel_, *launch_);
  return *guards_;
}

const Pipeline& TracedBlock::pipeline() const {
  if (!pipeline_) pipeline_ = Pipeline::of(*kernel_, arrays_, *trace_, order_.interleaved());
  return *pipeline_;
}

std::optional<EventId> TracedBlock::costliest() const {
  if (!costliest_) costliest_ = find_costliest();
  return costliest_;
}

std::optional<EventId> TracedBlock::find_costliest() const {
  std::optional<EventId> best;
  std::tuple<bool, double, int, std::uint64_t> best_rank;
  for (std::size_t turn = 0; turn < trace_->warps.size(); ++turn) {
    // Among equals, not warp 0: its row, column and bank are all 0, which hides how they relate.
    const auto warp = static_cast<std::uint32_t>((turn + trace_->warps.size() / 6) % trace_->warps.size());
    std::vector<const TraceEvent*> last_at_site(kernel_->sites.size());
    for (std::size_t index = 0; index < trace_->warps[warp].events.size(); ++index) {
      const EventId id{warp, index};
      const TraceEvent* last = std::exchange(last_at_site[event(id).site()], &event(id));
      if (last != nullptr && is_access(site(id).kind) && is_moved_copy(trace_->warps[warp], event(id), *last)) continue;
      const Tally tally = cost(id);
      const bool bad = faulting_lanes(site(id), event(id)) != 0;
      // Where nothing is wasted, a kernel is about its bulk copies, or else its shared loads.
      const bool shared_load = tally.requests != 0 && event(id).space() == Space::Shared && traits_of(site(id)).reads;
      const int interest = site(id).kind == SiteKind::BulkCopy ? 2 : shared_load ? 1 : 0;
      const std::tuple rank{bad, cost_ratio(tally), interest, tally.cost};
      if (best && rank <= best_rank) continue;
      best = id;
      best_rank = rank;
    }
  }
  return best;
}

BranchReader* TracedBlock::branches() const {
  if (!branches_ && recording_ != nullptr) branches_ = std::make_shared<BranchReader>(*recording_, *launch_, *trace_);
  return branches_.get();
}

BranchWords TracedBlock::branch_words(EventId id) const {
  return branches() != nullptr ? branches()->words(id) : BranchWords{};
}

std::string TracedBlock::name(EventId id) const {
  const bool has_source = site(id).kind == SiteKind::Branch && branches() != nullptr;
  const std::string condition = has_source ? branches()->condition(site(id)) : "";
  return condition.empty() ? event_name(site(id), event(id)) : condition;
}

EventDetail TracedBlock::detail(EventId id, bool names_ways) const {
  const WarpTrace& warp = trace_->warps[id.warp];
  EventDetail result{id, &warp, &event(id), &site(id), story_of(*kernel_, arrays_, warp, event(id))};
  if (site(id).kind == SiteKind::Branch && names_ways) {
    result.branch = branch_words(id);
    result.story = with_words(std::move(result.story), result.branch, event(id));
    if (splits(event(id)) && !wastes(id)) result.story = guard_story(std::move(result.story));
  }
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
  if (!has_banks(result.request.space)) {
    result.sectors = sectors_of(result.request);
  } else if (result.cost.requests != 0) {
    result.wavefronts = wavefronts_of(result.request);
  }
  return result;
}

const std::vector<ThreadTouch>& TracedBlock::touches(std::uint32_t warp, std::uint32_t lane) const {
  const auto [known, is_new] = touches_.try_emplace(warp * kWarpSize + lane);
  std::vector<ThreadTouch>& result = known->second;
  if (!is_new) return result;
  for (const TraceEvent& access : trace_->warps[warp].events) {
    const SiteKind kind = kernel_->sites[access.site()].kind;
    if (!is_access(kind) || !has_lane(good_lanes(access), lane)) continue;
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

std::vector<ThreadTouch> at_most(std::size_t count, std::vector<ThreadTouch> touches) {
  for (auto touch = touches.end(); touches.size() > count && touch != touches.begin();) {
    if ((--touch)->space != Space::Global) touch = touches.erase(touch);
  }
  touches.resize(std::min(count, touches.size()));
  return touches;
}

const ArrayHistory& TracedBlock::history(std::size_t array) const {
  return histories_
      .try_emplace(array, *kernel_, arrays_[array], launch_->begin.block, *trace_, order_,
                   ArrayHistory::InLaunch{launch_, array})
      .first->second;
}

void TracedBlock::add_cells(std::vector<std::int64_t>& cells, std::size_t array, EventId id, LaneMask lanes) const {
  const Array& place = launch_->arrays[array];
  if (event(id).space() != place.space) return;
  const ArrayHistory& known = history(array);
  for (lanes &= good_lanes(event(id)); lanes != 0; lanes &= lanes - 1) {
    const auto lane = static_cast<std::uint32_t>(std::countr_zero(lanes));
    const std::uint64_t address = address_of(trace_->warps[id.warp], event(id), lane);
    if (address - place.base >= place.bytes) continue;
    for (std::uint32_t byte = 0; byte < site(id).bytes; byte += known.component().bytes)
      cells.push_back(known.cell_of(address + byte, id.warp * kWarpSize + lane));
  }
}

std::vector<std::int64_t> TracedBlock::cells_reached(std::size_t array, EventId id, LaneMask lanes) const {
  std::vector<std::int64_t> cells;
  add_cells(cells, array, id, lanes);
  sort_distinct(cells);
  return cells;
}

const std::vector<std::int64_t>& TracedBlock::cells_of_thread(std::size_t array, std::uint32_t thread) const {
  auto& [known_thread, cells] = thread_cells_[array];
  if (std::exchange(known_thread, thread) == thread) return cells;
  cells.clear();
  const std::uint32_t warp = thread / kWarpSize;
  for (std::size_t index = 0; index < order_.spans(warp).size(); ++index)
    add_cells(cells, array, {warp, index}, 1U << (thread % kWarpSize));
  sort_distinct(cells);
  return cells;
}

Provenance TracedBlock::provenance(EventId load, std::uint32_t lane) const {
  Provenance found;
  std::optional<LaneAccess> read = LaneAccess{load, lane, address_of(trace_->warps[load.warp], event(load), lane)};
  for (int hop = 0; hop < kMaxHops && read && event(read->id).space() == Space::Shared; ++hop) {
    const auto store = last_shared_writer(*kernel_, *trace_, read->address, event(read->id).clock());
    if (hop == 0) found.store = store;
    read = store ? copied_load(*kernel_, *trace_, *store) : std::nullopt;
  }
  if (read && event(read->id).space() != Space::Shared) found.origin = read;
  return found;
}

void TracedBlock::survey_sites() {
  std::vector<Threads> by_site(kernel_->sites.size());
  for (std::size_t warp = 0; warp < trace_->warps.size(); ++warp) {
    for (const TraceEvent& each : trace_->warps[warp].events) by_site[each.site()][warp] |= each.mask();
  }
  for (std::size_t index = 0; index < by_site.size(); ++index) {
    if (by_site[index] != Threads{}) lines_.insert({kernel_->sites[index].file, kernel_->sites[index].line});
  }
  if (capped()) return;
  extra_work_ = extra_work_of(*kernel_, by_site);
  std::erase_if(extra_work_.threads, [&](std::uint32_t thread) { return thread >= access_counts_.size(); });
}

std::string TracedBlock::element(Space space, std::uint64_t address, std::uint32_t bytes) const {
  return place_text(arrays_, space, address, bytes);
}

}  // namespace wg::viz
