#include "core/analysis/motion/race_orders.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/motion/update_form.h"
#include "core/analysis/races/moments.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

/// A thread's access to the raced cell.
struct RacedAccess {
  const Site* site = nullptr;
  /// What it loads or stores; an atomic's operand. Both are empty without a trace.
  std::optional<std::uint64_t> bits;
  std::optional<std::uint64_t> clock;
};

struct Racer {
  ThreadId thread;
  std::optional<RacedAccess> read;
  std::optional<RacedAccess> write;
  bool is_traced = false;
};

class RaceReader {
 public:
  RaceReader(const Recording& recording, const Launch& launch, const Finding& finding)
      : recording_(recording), launch_(launch), kernel_(recording.kernel_of(launch)) {
    const Moment& first = finding.moments[0];
    const Moment& second = finding.moments[1];
    race.space = first.space();
    race.address = std::max(first.address(), second.address());
    race.array = array_at(launch.arrays, race.space, race.address);
    const Site& narrower =
        *std::ranges::min({&kernel_.sites[first.site()], &kernel_.sites[second.site()]}, {}, &Site::bytes);
    race.type = component_of(narrower, race.array ? &launch.arrays[*race.array] : nullptr);
    racers_ = {racer_at(first), racer_at(second)};
    const auto rank = [](const Racer& racer) { return std::pair{racer.thread.block, racer.thread.thread}; };
    std::ranges::sort(racers_, {}, rank);
    if (const std::optional<CellFacts> facts = cell(); facts && race.space == Space::Global)
      race.at_end = number_in(facts->after);
    if (!racers_[0].write) std::swap(racers_[0], racers_[1]);
    const bool both_write = racers_[1].write.has_value();
    if (both_write && racers_[0].read && racers_[1].read) {
      work_out_lost_update();
    } else if (traits_of(kernel_.sites[first.site()]).writes && traits_of(kernel_.sites[second.site()]).writes) {
      work_out_two_writes();
    } else {
      if (!racers_[1].read) std::swap(racers_[0], racers_[1]);
      work_out_read_and_write();
    }
    for (std::size_t party = 0; party < 2; ++party) {
      race.threads[party] = racers_[party].thread;
      race.is_traced[party] = racers_[party].is_traced;
    }
  }

  RaceOrders race;

 private:
  [[nodiscard]] std::optional<RacedAccess> access_in(const WarpTrace& warp, const TraceEvent& event,
                                                     std::uint32_t lane) const {
    const Site& site = kernel_.sites[event.site()];
    if (!is_access(site.kind) || event.space() != race.space || !has_lane(good_lanes(event), lane)) return std::nullopt;
    const std::uint64_t offset = race.address - address_of(warp, event, lane);
    if (offset >= site.bytes) return std::nullopt;
    return RacedAccess{&site, bits_at(value_of(warp, event, lane), static_cast<std::uint32_t>(offset), race.type.bytes),
                       event.clock()};
  }

  /// With the other half of its update, if it reads and then writes with no barrier between.
  [[nodiscard]] Racer racer_at(const Moment& moment) const {
    Racer racer{.thread = {moment.block(), moment.thread()}};
    const Site& site = kernel_.sites[moment.site()];
    const bool is_load = site.kind == SiteKind::Load;
    std::optional<RacedAccess>& own = is_load ? racer.read : racer.write;
    own = RacedAccess{&site};
    const auto trace = launch_.traces.find(moment.block());
    const std::optional<EventId> id =
        trace == launch_.traces.end() ? std::nullopt : event_of(kernel_, trace->second, moment);
    if (!id) return racer;
    const WarpTrace& warp = trace->second.warps[id->warp];
    const std::uint32_t lane = moment.thread() % kWarpSize;
    own = access_in(warp, warp.events[id->index], lane).value_or(*own);
    racer.is_traced = own->bits.has_value();
    if (site.kind == SiteKind::Atomic) return racer;
    const auto beside = [&](std::size_t index) { return is_load ? index + 1 : index - 1; };
    for (std::size_t index = beside(id->index); index < warp.events.size(); index = beside(index)) {
      if (kernel_.sites[warp.events[index].site()].kind == SiteKind::Barrier) break;
      const std::optional<RacedAccess> other = access_in(warp, warp.events[index], lane);
      if (!other) continue;
      if (other->site->kind == (is_load ? SiteKind::Store : SiteKind::Load))
        (is_load ? racer.write : racer.read) = other;
      break;
    }
    return racer;
  }

  [[nodiscard]] std::optional<CellFacts> cell() const {
    if (!race.array) return std::nullopt;
    return facts_at(launch_, *race.array, race.address - launch_.arrays[*race.array].base);
  }

  /// Empty unless the raced number is the whole cell.
  [[nodiscard]] std::optional<std::uint64_t> number_in(std::span<const std::uint8_t> bytes) const {
    if (bytes.size() != race.type.bytes) return std::nullopt;
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    return bits;
  }

  /// What the cell held before a write: its block's last store there, or else what the launch found.
  [[nodiscard]] RaceValue value_before(const Racer& writer) const {
    if (!writer.write->clock) return {};
    if (writer.read) return {writer.read->bits};
    std::optional<RacedAccess> last;
    for (const WarpTrace& warp : launch_.traces.at(writer.thread.block).warps) {
      for (const TraceEvent& event : warp.events) {
        if (event.clock() >= *writer.write->clock) break;
        if (!traits_of(kernel_.sites[event.site()]).writes || (last && *last->clock > event.clock())) continue;
        for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
          if (const std::optional<RacedAccess> store = access_in(warp, event, lane)) last = store;
        }
      }
    }
    if (last) return last->site->kind == SiteKind::Store ? RaceValue{last->bits} : RaceValue{};
    if (race.space == Space::Shared) return {.is_unwritten = true};
    const std::optional<CellFacts> facts = cell();
    if (!facts) return {};
    return facts->has(cell_state::kSetBefore) ? RaceValue{number_in(facts->before)} : RaceValue{.is_unwritten = true};
  }

  [[nodiscard]] RaceValue written_over(const RaceValue& old, std::size_t party) const {
    const RacedAccess& write = *racers_[party].write;
    if (write.site->kind == SiteKind::Store) return {write.bits};
    return {old.bits && write.bits ? atomic_result(*write.site, *old.bits, *write.bits) : std::nullopt};
  }

  /// What an update would write, had it read `old`.
  [[nodiscard]] RaceValue updated(const RaceValue& old, std::size_t party) const {
    const RacedAccess& read = *racers_[party].read;
    const RacedAccess& write = *racers_[party].write;
    if (!old.bits || !read.bits || !write.bits) return {};
    if (old.bits == read.bits) return {write.bits};
    if (write.site->file < 0 || write.site->file != read.site->file) return {};
    const UpdateForm form = update_form(recording_.files()[write.site->file].text, read.site->line, write.site->line);
    const Component type = race.type;
    if (form == UpdateForm::Adds && !type.is_float()) return {type.trimmed(*old.bits + *write.bits - *read.bits)};
    const double from = type.number(*read.bits);
    const double to = type.number(*write.bits);
    if (form == UpdateForm::Unknown || (form == UpdateForm::Multiplies && from == 0)) return {};
    if (!type.is_float()) {
      const std::int64_t divisor = type.as_signed(*read.bits);
      return divisor > 0 && type.as_signed(*write.bits) % divisor == 0
                 ? RaceValue{type.trimmed(*old.bits *
                                          static_cast<std::uint64_t>(type.as_signed(*write.bits) / divisor))}
                 : RaceValue{};
    }
    const double result =
        form == UpdateForm::Adds ? type.number(*old.bits) + (to - from) : type.number(*old.bits) * (to / from);
    return {type.bytes == 8 ? std::bit_cast<std::uint64_t>(result)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(result))};
  }

  [[nodiscard]] RaceMove reading(std::size_t party, RaceValue value) const {
    const Site& site = *racers_[party].read->site;
    return {party, SiteKind::Load, {site.file, site.line}, value};
  }

  [[nodiscard]] RaceMove writing(std::size_t party, RaceValue value, bool is_lost = false) const {
    const Site& site = *racers_[party].write->site;
    return {party, site.kind, {site.file, site.line}, value, is_lost};
  }

  /// Only one block's clocks compare, and lanes of one request have no order.
  [[nodiscard]] std::optional<bool> comes_first(const RacedAccess& first, const RacedAccess& second) const {
    if (racers_[0].thread.block != racers_[1].thread.block || !first.clock || !second.clock ||
        first.clock == second.clock)
      return std::nullopt;
    return first.clock < second.clock;
  }

  /// Whether the first party's write is known to have come before the second's.
  [[nodiscard]] std::optional<bool> first_writes_first() const {
    if (const std::optional<bool> by_clock = comes_first(*racers_[0].write, *racers_[1].write)) return by_clock;
    const std::optional<CellFacts> facts = cell();
    const std::optional<std::uint64_t> stayed = facts ? number_in(facts->after) : std::nullopt;
    if (!stayed || (stayed == racers_[0].write->bits) == (stayed == racers_[1].write->bits)) return std::nullopt;
    return stayed == racers_[1].write->bits;
  }

  void work_out_two_writes() {
    race.kind = RaceKind::WriteWrite;
    const std::optional<bool> in_order = first_writes_first();
    race.start = value_before(racers_[in_order.value_or(true) ? 0 : 1]);
    for (std::size_t first = 0; first < 2; ++first) {
      const RaceValue between = written_over(race.start, first);
      const RaceValue result = written_over(between, 1 - first);
      const bool is_lost = racers_[1 - first].write->site->kind == SiteKind::Store;
      race.orders[first] = {
          {writing(first, between, is_lost), writing(1 - first, result)}, result, in_order == (first == 0)};
    }
  }

  void work_out_read_and_write() {
    race.kind = RaceKind::ReadWrite;
    const RacedAccess& read = *racers_[1].read;
    race.start = value_before(racers_[0]);
    std::optional<bool> writes_first = comes_first(*racers_[0].write, read);
    const RaceValue fresh = written_over(race.start, 0);
    // What was read says more than the clocks, which are taken beside the accesses.
    if (read.bits && fresh.bits && fresh != race.start) {
      const bool is_third_value =
          read.bits != fresh.bits && writes_first == true && read.bits != race.start.bits && !race.start.is_unwritten;
      writes_first = is_third_value ? std::nullopt : std::optional(read.bits == fresh.bits);
    }
    if (writes_first == false && !race.start.is_unwritten) race.start = {read.bits};
    const RaceValue written = written_over(race.start, 0);
    race.orders[0] = {{writing(0, written), reading(1, written)}, written, writes_first == true};
    race.orders[1] = {{reading(1, race.start), writing(0, written)}, race.start, writes_first == false};
  }

  void work_out_lost_update() {
    race.kind = RaceKind::LostUpdate;
    const auto follows = [&](std::size_t party) { return racers_[party].read->bits == racers_[1 - party].write->bits; };
    const bool read_alike = racers_[0].read->bits == racers_[1].read->bits;
    if (read_alike ? first_writes_first() == false
                   : !follows(1) && (follows(0) || comes_first(*racers_[0].read, *racers_[1].read) == false))
      std::swap(racers_[0], racers_[1]);
    race.start = {racers_[0].read->bits};
    const RaceValue first = updated(race.start, 0);
    const RaceValue both = updated(first, 1);
    const RaceValue alone = updated(race.start, 1);
    race.orders[0] = {{reading(0, race.start), writing(0, first), reading(1, first), writing(1, both)},
                      both,
                      !read_alike && follows(1)};
    race.orders[1] = {{reading(0, race.start), reading(1, race.start), writing(0, first, true), writing(1, alone)},
                      alone,
                      read_alike};
  }

  const Recording& recording_;
  const Launch& launch_;
  const Kernel& kernel_;
  std::array<Racer, 2> racers_;
};

}  // namespace

bool shows_two_orders(const Kernel& kernel, const Finding& finding) {
  if (finding.kind != FindingKind::Race || finding.moments.size() != 2) return false;
  const Site& first = kernel.sites[finding.moments[0].site()];
  const Site& second = kernel.sites[finding.moments[1].site()];
  return is_access(first.kind) && is_access(second.kind) && (traits_of(first).writes || traits_of(second).writes);
}

RaceOrders RaceOrders::of(const Recording& recording, const Launch& launch, const Finding& finding) {
  return RaceReader(recording, launch, finding).race;
}

}  // namespace wg
