#include "core/analysis/races/line_history.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "core/analysis/races/stamp_moment.h"
#include "core/trace/lanes.h"

namespace wg {
namespace {

/// How many unordered accesses to the same bytes are kept: the first ones and the latest. A few readers stand for all,
/// but each warp of a block may need its own store, which excuses its reads.
constexpr std::size_t kMaxReaders = 4;
constexpr std::size_t kMaxStorers = 36;
constexpr std::size_t kMaxTouches = 160;

std::uint32_t word_at(const std::byte* place) {
  std::uint32_t word = 0;
  std::memcpy(&word, place, sizeof word);
  return word;
}

template <class Test>
LaneMask lanes_with(LaneMask lanes, Test test) {
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    if (!test(static_cast<std::uint32_t>(std::countr_zero(rest)))) lanes &= ~(rest & -rest);
  }
  return lanes;
}

bool is_same_warp(const Stamp& a, const Stamp& b) { return a.block == b.block && a.warp == b.warp; }

Distance distance_between(const Stamp& a, const Stamp& b) {
  return a.block != b.block ? Distance::Blocks : a.warp != b.warp ? Distance::Warps : Distance::Lanes;
}

std::uint8_t first_byte_of(LineHistory::ByteMask bytes) {
  const auto low = static_cast<std::uint64_t>(bytes);
  return static_cast<std::uint8_t>(low != 0 ? std::countr_zero(low)
                                            : 64 + std::countr_zero(static_cast<std::uint64_t>(bytes >> 64)));
}

constexpr WarpAccess kWithoutValues;

}  // namespace

/// One access on its way into the line.
class LineHistory::Entry {
 public:
  Entry(LineHistory& line, const WarpAccess& access, LaneMask lanes, const RaceQuery& query)
      : line_(line),
        access_(access),
        query_(query),
        rule_(query.rules[query.stamp.site]),
        start_(access.address_of(std::countr_zero(lanes)) / kBytes * kBytes),
        now_{.stamp = query.stamp, .used = rule_.used_bytes, .kind = rule_.kind, .size = rule_.bytes} {
    // The ends of a run of neighbours are enough to mark its bytes.
    std::uint64_t run_start = 0;
    std::uint64_t run_end = 0;
    const auto end_run = [&] {
      if (run_end == 0) return;
      const ByteMask run = ~ByteMask{0} >> (kBytes - (run_end - run_start)) << run_start;
      now_.shares_bytes = now_.shares_bytes || (now_.bytes & run) != 0;
      now_.bytes |= run;
    };
    const std::uint64_t origin = access.origin - start_;
    const std::int64_t* const offsets = access.offsets;
    const std::uint32_t size = now_.size;
    LaneMask rest = lanes;
    for (; rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      const std::uint64_t offset = origin + offsets[lane];
      if (offset >= kBytes) break;
      now_.offsets[lane] = static_cast<std::uint8_t>(offset);
      if (offset != run_end) {
        end_run();
        run_start = offset;
      }
      run_end = offset + size;
    }
    end_run();
    now_.lanes = lanes & ~rest;
    if (is_sparse()) {
      now_.bytes = 0;
      for (rest = now_.lanes; rest != 0; rest &= rest - 1) now_.bytes |= now_.bytes_of(std::countr_zero(rest));
      return;
    }
    is_whole_line_ = now_.lanes == ~LaneMask{0} && run_end - run_start == kBytes && size == access.value_stride &&
                     !now_.shares_bytes;
  }

  Entry(LineHistory& line, const Sweep& sweep, const RaceQuery& query)
      : line_(line),
        access_(kWithoutValues),
        query_(query),
        rule_(query.rules[query.stamp.site]),
        start_(sweep.address),
        now_{.bytes = sweep.bytes, .stamp = query.stamp, .lanes = 1U << sweep.lane, .kind = sweep.kind} {}

  [[gnu::always_inline]] LaneMask run() {
    const bool stores_values = now_.kind == SiteKind::Store && access_.values != nullptr;
    if (stores_values) weigh_store();
    note_values();
    if (stores_values && now_.shares_bytes) compare_own_lanes();
    if ((line_.touched_ & now_.bytes) != 0) compare_and_prune();
    if (line_.touches_.size() == kMaxTouches) line_.touches_.pop_back();
    line_.touches_.push_back(now_);
    line_.touched_ |= now_.bytes;
    return now_.lanes;
  }

 private:
  /// A load of which some bytes are never used.
  [[nodiscard]] bool is_sparse() const { return now_.used != (std::uint64_t{1} << now_.size) - 1; }

  [[nodiscard]] const std::byte* value_of(std::uint32_t lane) const {
    return access_.values + lane * access_.value_stride;
  }

  [[nodiscard]] bool holds_value_of(std::uint32_t lane) const {
    const std::byte* held = &line_.values_[now_.offsets[lane]];
    return now_.size == 4 ? word_at(held) == word_at(value_of(lane))
                          : std::memcmp(held, value_of(lane), now_.size) == 0;
  }

  [[nodiscard]] bool is_ordered(const Touch& old) const {
    const Stamp& then = old.stamp;
    const Actor warp = now_.stamp.actor();
    if (then.ticket != 0) return query_.flights->is_over(then.ticket, query_.knowledge, warp);
    const bool is_in_cluster = then.block == now_.stamp.block || query_.space == Space::Shared ||
                               query_.grid->share_a_cluster(then, now_.stamp);
    return (is_in_cluster && query_.knowledge.follows(then.actor(), then.time, warp)) ||
           (query_.grid != nullptr && (query_.space == Space::Global || then.block != now_.stamp.block) &&
            query_.grid->orders(then, now_.stamp, query_.knowledge));
  }

  /// Whether the same warp has made that access, and each of its lanes is through with its own part.
  [[nodiscard]] bool is_own_warps(const Touch& old) const {
    return is_same_warp(old.stamp, now_.stamp) &&
           (old.stamp.ticket == 0 || query_.flights->was_awaited_by(old.stamp.ticket, now_.stamp.actor()));
  }

  /// The lanes that come after one lane of an access that is not ordered as a whole.
  [[nodiscard]] LaneMask lanes_after(const Touch& old, std::uint32_t lane) const {
    if (old.stamp.ticket != 0)
      return query_.flights->lanes_after(old.stamp.ticket, lane, query_.knowledge, now_.stamp.actor());
    return is_same_warp(old.stamp, now_.stamp) ? query_.knowledge.lanes_after(lane, old.stamp.time) : 0;
  }

  /// The lanes whose own threads have made such an access to their bytes. `is_recent`: since the warp last met.
  [[nodiscard]] LaneMask lanes_with_own(SiteKind kind, bool is_recent) const {
    LaneMask found = 0;
    for (const Touch& old : line_.touches_) {
      if (old.kind != kind || !is_own_warps(old) || (is_recent && is_ordered(old))) continue;
      found |= lanes_with(now_.lanes & old.lanes & ~found,
                          [&](std::uint32_t lane) { return (now_.bytes_of(lane) & ~old.bytes_of(lane)) == 0; });
    }
    return found;
  }

  template <class Test>
  [[nodiscard]] bool any_overlapping(Test test) const {
    return std::ranges::any_of(line_.touches_,
                               [&](const Touch& old) { return (old.bytes & now_.bytes) != 0 && test(old); });
  }

  /// Then an access may be entered after one that has seen its value.
  [[nodiscard]] bool is_sampled() const { return query_.space == Space::Global && !query_.grid->is_in_order(); }

  void weigh_store() {
    // The last block to draw a ticket may put the counter back.
    if (query_.space == Space::Global && std::has_single_bit(now_.lanes) && (line_.touched_ & now_.bytes) != 0 &&
        lanes_with_own(SiteKind::Atomic, false) != 0) {
      now_.stamp.strength = Strength::Atomic;
    }
    if ((line_.known_ & now_.bytes) == 0) return;
    const bool is_all_known = (now_.bytes & ~line_.known_) == 0;
    unchanged_ = lanes_with(now_.lanes, [&](std::uint32_t lane) {
      return holds_value_of(lane) && (is_all_known || (now_.bytes_of(lane) & ~line_.known_) == 0);
    });
    if (unchanged_ == 0) return;
    // That the next tile equals the last is luck, which must not hide a missing barrier.
    if (rule_.copies || is_sampled()) {
      const auto explains = [this](const Touch& old) {
        if (old.kind == SiteKind::Store && !is_ordered(old)) return true;
        return !rule_.copies && (is_same_warp(old.stamp, now_.stamp) || is_ordered(old));
      };
      if (!any_overlapping(explains)) return;
    }
    // So it is when a thread stores again before a barrier, as in a reduction whose first values are the result.
    now_.idle = unchanged_ & ~(query_.space == Space::Shared ? lanes_with_own(SiteKind::Store, true) : 0);
  }

  [[gnu::always_inline]] void note_values() {
    if (now_.kind == SiteKind::Atomic || (now_.kind == SiteKind::Store && access_.values == nullptr))
      line_.known_ &= ~now_.bytes;
    if (now_.kind == SiteKind::Atomic || access_.values == nullptr) return;
    // A load may have come too early to see what has been stored.
    if (now_.kind == SiteKind::Load && (line_.known_ & now_.bytes) != 0 &&
        (!is_sampled() || any_overlapping([](const Touch& old) { return old.kind == SiteKind::Store; })))
      return;
    line_.known_ |= now_.bytes;
    if (is_whole_line_) {
      std::memcpy(line_.values_.data(), access_.values, kBytes);
      return;
    }
    for (LaneMask rest = now_.lanes; rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      std::byte* held = &line_.values_[now_.offsets[lane]];
      if (is_sparse()) {
        for (std::uint32_t used = now_.used; used != 0; used &= used - 1)
          held[std::countr_zero(used)] = value_of(lane)[std::countr_zero(used)];
      } else {
        now_.size == 4 ? std::memcpy(held, value_of(lane), 4) : std::memcpy(held, value_of(lane), now_.size);
      }
    }
  }

  /// What it is if nothing orders the two.
  [[nodiscard]] std::optional<Hazard::Kind> conflict_with(const Touch& old) const {
    if (old.kind == SiteKind::Load && now_.kind == SiteKind::Load) return std::nullopt;
    const auto [weaker, stronger] = std::minmax(old.stamp.strength, now_.stamp.strength);
    if (weaker == Strength::Plain && (stronger != Strength::Volatile || !is_same_warp(old.stamp, now_.stamp))) {
      return is_look_ahead(old, now_) || is_look_ahead(now_, old) ? std::nullopt : std::optional(Hazard::Kind::Race);
    }
    if (weaker == Strength::Atomic && old.stamp.block != now_.stamp.block && !are_atomic_across_blocks(old))
      return Hazard::Kind::Race;
    if (stronger != Strength::Volatile) return std::nullopt;
    if (old.kind == now_.kind) return Hazard::Kind::VolatileRace;
    // That is how a flag is watched.
    const Touch& load = old.kind == SiteKind::Load ? old : now_;
    if (load.stamp.strength == Strength::Volatile && query_.rules[load.stamp.site].only_decides) return std::nullopt;
    return is_same_warp(old.stamp, now_.stamp) ? Hazard::Kind::VolatileRace : Hazard::Kind::VolatileFetch;
  }

  [[nodiscard]] bool are_atomic_across_blocks(const Touch& old) const {
    const FenceScope reach = std::min(rule_.reach, query_.rules[old.stamp.site].reach);
    if (reach != FenceScope::Cluster) return reach == FenceScope::Grid;
    return query_.space == Space::Shared || query_.grid->share_a_cluster(old.stamp, now_.stamp);
  }

  /// A first guess for a compare-and-swap, or a look at whether an atomic is needed. A stale value does no harm.
  [[nodiscard]] bool is_look_ahead(const Touch& load, const Touch& atomic) const {
    const SyncRule& rule = query_.rules[atomic.stamp.site];
    const SyncRule& look = query_.rules[load.stamp.site];
    // In an unrolled loop, the next turn's look comes later in the code.
    const bool only_looks = load.stamp.site < atomic.stamp.site || (look.only_decides && look.line < rule.line);
    return load.kind == SiteKind::Load && (rule.is_compare_and_swap || (rule.is_idempotent && only_looks));
  }

  void report(Hazard::Kind kind, const Touch& old, std::uint32_t old_lane, std::uint32_t lane,
              std::uint32_t detail = 0) const {
    const auto moment = [&](const Touch& touch, std::uint32_t in_lane) {
      const std::uint64_t address =
          start_ +
          (touch.size != 0 ? touch.offsets[in_lane] : first_byte_of(old.bytes_of(old_lane) & now_.bytes_of(lane)));
      return query_.space == Space::Shared
                 ? shared_moment(touch.stamp, in_lane, {query_.rank, static_cast<std::uint32_t>(address)})
                 : stamp_moment(touch.stamp, in_lane, query_.space, address);
    };
    query_.hazards.add({kind, moment(old, old_lane), moment(now_, lane), detail});
  }

  /// The line has the value of the last lane at each place.
  void compare_own_lanes() const {
    const std::optional<Hazard::Kind> kind = conflict_with(now_);
    const LaneMask winners = lanes_with(now_.lanes, [this](std::uint32_t lane) { return holds_value_of(lane); });
    if (!kind || winners == now_.lanes) return;
    const std::uint32_t loser = std::countr_zero(now_.lanes & ~winners);
    const auto is_there = [&](std::uint32_t lane) { return now_.offsets[lane] == now_.offsets[loser]; };
    report(*kind, now_, loser, std::countr_zero(lanes_with(winners, is_there)));
  }

  /// For an access that is not ordered as a whole.
  void judge(const Touch& old) {
    std::optional<Hazard::Kind> kind = conflict_with(old);
    if (!kind) return;
    const std::optional<Lapse> lapse =
        old.stamp.ticket != 0 ? query_.flights->lapse(old.stamp, old.kind != SiteKind::Load, now_.stamp.actor())
                              : std::nullopt;
    if (lapse) kind = Hazard::Kind::Unawaited;
    if (!query_.hazards.has(*kind, old.stamp.site, now_.stamp.site, distance_between(old.stamp, now_.stamp)))
      compare(old, *kind, lapse ? static_cast<std::uint32_t>(*lapse) : 0);
  }

  void compare(const Touch& old, Hazard::Kind kind, std::uint32_t detail) {
    const LaneMask suspects = now_.lanes & ~excused_.value_or(0) & ~(old.kind == SiteKind::Store ? unchanged_ : 0);
    const LaneMask changing = now_.kind == SiteKind::Load ? 0 : now_.lanes & ~now_.idle;
    const LaneMask old_changing = old.kind == SiteKind::Load ? 0 : old.lanes & ~old.idle;
    if (suspects == 0 || (changing | old_changing) == 0) return;
    LaneMask rest = old.lanes;
    if (is_own_warps(old) && old.size == now_.size && !now_.shares_bytes) {
      const LaneMask in_place = lanes_with(old.lanes & now_.lanes,
                                           [&](std::uint32_t lane) { return old.offsets[lane] == now_.offsets[lane]; });
      if (in_place == now_.lanes && !old.shares_bytes) return;
      rest &= ~in_place;
    }
    for (; rest != 0; rest &= rest - 1) {
      const std::uint32_t old_lane = std::countr_zero(rest);
      const ByteMask bytes = old.bytes_of(old_lane);
      if ((bytes & now_.bytes) == 0) continue;
      LaneMask rivals = suspects & (has_lane(old_changing, old_lane) ? now_.lanes : changing);
      rivals &= ~lanes_after(old, old_lane);
      rivals = lanes_with(rivals, [&](std::uint32_t lane) { return (now_.bytes_of(lane) & bytes) != 0; });
      if (rivals == 0) continue;
      // A thread that has itself stored there reads that value, unless the two stores race.
      if (!excused_) excused_ = now_.kind == SiteKind::Load ? lanes_with_own(SiteKind::Store, true) : 0;
      if ((suspects & ~*excused_) == 0) return;
      rivals &= ~*excused_;
      if (rivals != 0) return report(kind, old, old_lane, std::countr_zero(rivals), detail);
    }
  }

  /// Whether whatever races with an access that comes before this one also races with this one.
  [[nodiscard]] bool stands_for(const Touch& old) const {
    return (old.bytes & ~now_.bytes) == 0 && now_.stamp.strength <= old.stamp.strength && now_.idle == 0 &&
           (now_.kind == SiteKind::Store || now_.kind == old.kind) &&
           (!rule_.only_decides || query_.rules[old.stamp.site].only_decides);
  }

  /// Whether the lane's own thread has made that access, at the same place.
  [[nodiscard]] bool is_own(const Touch& old, std::uint32_t lane) const {
    return is_same_warp(old.stamp, now_.stamp) && has_lane(old.lanes, lane) && old.offsets[lane] == now_.offsets[lane];
  }

  [[nodiscard]] bool is_by_other_threads(const Touch& old) const {
    return lanes_with(now_.lanes, [&](std::uint32_t lane) {
             return (now_.bytes_of(lane) & old.bytes) != 0 && !is_own(old, lane);
           }) != 0;
  }

  void compare_and_prune() {
    std::vector<Touch>& touches = line_.touches_;
    std::size_t alike = 0;
    const ByteMask bytes = now_.bytes;
    std::optional<std::uint32_t> own_load;
    bool meets_update = false;
    for (auto place = touches.begin();;) {
      place = std::find_if(place, touches.end(), [bytes](const Touch& old) { return (old.bytes & bytes) != 0; });
      if (place == touches.end()) break;
      Touch& old = *place;
      const bool is_same_threads =
          old.lanes == now_.lanes && is_own_warps(old) && old.size == now_.size && old.offsets == now_.offsets;
      const bool comes_before = (is_same_threads && !now_.shares_bytes) || is_ordered(old);
      if (!comes_before) judge(old);
      if (now_.kind == SiteKind::Store && now_.stamp.ticket == 0 && now_.size != 0) {
        if (old.kind == SiteKind::Load && !query_.rules[old.stamp.site].only_decides &&
            is_own(old, std::countr_zero(now_.lanes)))
          own_load = std::max(own_load.value_or(0), old.stamp.site);
        meets_update = meets_update || (old.is_update && !comes_before && is_by_other_threads(old));
      }
      const bool is_alike = old.kind == now_.kind && (now_.bytes & ~old.bytes) == 0;
      if (((comes_before || is_same_threads) && stands_for(old)) ||
          (is_alike && ++alike == (now_.kind == SiteKind::Store ? kMaxStorers : kMaxReaders))) {
        old = touches.back();
        touches.pop_back();
      } else {
        ++place;
      }
    }
    now_.is_update = own_load.has_value();
    if (own_load && (meets_update || now_.shares_bytes))
      query_.hazards.note_update({*own_load, now_.stamp.site}, now_.shares_bytes);
  }

  LineHistory& line_;
  const WarpAccess& access_;
  const RaceQuery& query_;
  const SyncRule& rule_;
  std::uint64_t start_;
  Touch now_;
  /// The lanes that store what memory already holds.
  LaneMask unchanged_ = 0;
  /// Whether the values lie just as they do in the line.
  bool is_whole_line_ = false;
  /// Worked out when it is first needed.
  std::optional<LaneMask> excused_;
};

LaneMask LineHistory::enter(const WarpAccess& access, LaneMask lanes, const RaceQuery& query) {
  return Entry(*this, access, lanes, query).run();
}

void LineHistory::enter(const Sweep& sweep, const RaceQuery& query) { Entry(*this, sweep, query).run(); }

bool LineHistory::keep_flights(const Flights& flights, const Knowledge& knowledge, Actor warp) {
  std::erase_if(touches_, [&](const Touch& old) {
    return old.stamp.ticket == 0 || flights.is_over(old.stamp.ticket, knowledge, warp);
  });
  touched_ = 0;
  for (const Touch& kept : touches_) touched_ |= kept.bytes;
  return !touches_.empty();
}

}  // namespace wg
