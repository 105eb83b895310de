// What the checks of races and synchronisation have found.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// How far apart two threads are. What orders them at one distance also does at a shorter one.
enum class Distance : std::uint8_t { Lanes, Warps, Blocks };

[[nodiscard]] inline Distance distance_between(const Moment& a, const Moment& b) {
  if (a.block() != b.block()) return Distance::Blocks;
  return a.thread() / kWarpSize != b.thread() / kWarpSize ? Distance::Warps : Distance::Lanes;
}

struct Hazard {
  enum class Kind : std::uint8_t {
    /// These have two moments.
    Race,
    /// A race that `volatile` hides on most GPUs.
    VolatileRace,
    /// A volatile load of another warp's volatile store. It is a Race unless the two have signalled to each other.
    VolatileFetch,
    DifferentBarriers,
    /// These have one.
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

  [[nodiscard]] bool is_race() const { return kind <= Kind::VolatileFetch; }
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
