// What the checks of races and synchronisation have found.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/trace/cluster_address.h"
#include "core/trace/events.h"

namespace wg {

/// How far apart two threads are. What orders them at one distance also does at a shorter one.
enum class Distance : std::uint8_t { Lanes, Warps, Blocks };

[[nodiscard]] inline Distance distance_between(const Moment& a, const Moment& b) {
  if (a.block() != b.block()) return Distance::Blocks;
  return a.thread() / kWarpSize != b.thread() / kWarpSize ? Distance::Warps : Distance::Lanes;
}

/// The same moment, with the address that the block which has the memory would use.
[[nodiscard]] inline Moment as_own(const Moment& at) {
  if (at.space() != Space::Cluster) return at;
  return {at.block(),   ClusterAddress::of(at.address()).offset, at.thread(), at.site(), at.after_barriers(),
          Space::Shared};
}

/// Why an access need not come after the end of an asynchronous copy or product.
enum class Lapse : std::uint8_t {
  /// The thread that started it has not waited for its groups since.
  NoWait,
  /// It has, but had not closed that group.
  NoCommit,
  /// It has, but has let that group stay unfinished.
  GroupsLeft,
  /// It has waited, but nothing leads from that wait to the access.
  NoBarrier,
  /// The kernel waits at barriers in memory, but the copy has not been given to any.
  NotHandedOver,
  /// Nothing leads from a wait for its barrier's phase to the access.
  NoPhase,
  /// The same, and the latest wait was for a phase that was already known to be over.
  OldPhase,
  /// Its barrier was not told to expect all its bytes.
  SpareBytes,
};

struct Hazard {
  enum class Kind : std::uint8_t {
    /// These have two moments.
    Race,
    /// The first is an asynchronous copy or product that may still go on at the second. The `detail` is a Lapse.
    Unawaited,
    /// A race that `volatile` hides on most GPUs.
    VolatileRace,
    /// A volatile load of another warp's volatile store. It is a Race unless the two have signalled to each other.
    VolatileFetch,
    /// The first initialises a barrier in memory, which the second may use before that.
    EarlyBarrier,
    DifferentBarriers,
    /// These have one.
    /// An access to the shared memory of a block that may have ended.
    EndedBlock,
    UnwrittenRead,
    /// The thread is not in the member mask, which is the `detail`.
    OutsideMask,
    /// The member mask names the lanes of `detail`, which never come.
    AbsentLanes,
    /// A shuffle from the lane `detail`, which takes no part.
    AbsentSource,
  };

  Kind kind = Kind::Race;
  Moment first;
  /// The same as `first` if there is only one.
  Moment second;
  std::uint32_t detail = 0;

  [[nodiscard]] bool is_race() const { return kind <= Kind::EarlyBarrier; }
  /// For a sieve.
  [[nodiscard]] std::optional<Kind> kept_if(bool is_kept) const { return is_kept ? std::optional(kind) : std::nullopt; }
  [[nodiscard]] Distance distance() const { return distance_between(first, second); }
};

/// Several threads have each read one element and then written it, with nothing to order them.
struct SharedUpdate {
  std::uint32_t load = 0;
  std::uint32_t store = 0;

  auto operator<=>(const SharedUpdate&) const = default;
};

/// Of each kind at each pair of sites, keeps the first whose threads are farthest apart.
class Hazards {
 public:
  /// Whether it has one whose threads are at least that far apart.
  [[nodiscard]] bool has(Hazard::Kind kind, std::uint32_t site, std::uint32_t other_site,
                         Distance distance = Distance::Lanes) const;
  void add(const Hazard& hazard);
  /// A `sieve` gives the kind that each hazard is to have, or none for one that is to be left out.
  void add(const Hazards& more, const std::function<std::optional<Hazard::Kind>(const Hazard&)>& sieve = {});
  /// In the order in which their sites were found.
  [[nodiscard]] std::span<const Hazard> list() const { return list_; }

  /// `in_one_request`: lanes of one store have met at an element, so it is no matter of a loop's different turns.
  void note_update(SharedUpdate update, bool in_one_request) { updates_[update] |= in_one_request; }
  [[nodiscard]] const std::map<SharedUpdate, bool>& updates() const { return updates_; }

  /// `value` is empty for several, or one that is too wide to keep.
  void note_stored(std::uint32_t site, std::optional<std::uint64_t> value);
  [[nodiscard]] bool stores_several_values(std::uint32_t site) const;
  /// Empty unless the site has stored to global memory, and always that.
  [[nodiscard]] std::optional<std::uint64_t> only_value_of(std::uint32_t site) const;

 private:
  using Key = std::tuple<Hazard::Kind, std::uint32_t, std::uint32_t>;

  static Key key_of(Hazard::Kind kind, std::uint32_t a, std::uint32_t b) {
    return {kind, std::min(a, b), std::max(a, b)};
  }

  std::vector<Hazard> list_;
  /// Indices in `list_`.
  std::map<Key, std::size_t> places_;
  std::map<SharedUpdate, bool> updates_;
  std::map<std::uint32_t, std::optional<std::uint64_t>> stored_;
};

}  // namespace wg
