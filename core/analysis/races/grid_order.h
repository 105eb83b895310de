// What blocks have released to each other, by a fence and then a write to a flag.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/analysis/races/clocks.h"
#include "core/trace/clusters.h"

namespace wg {

class GridOrder {
 public:
  enum class Blocks {
    /// All of them report their releases and acquires, in the order in which those happen.
    InOrder,
    /// All of them do, in no order that could be compared. A read of a flag then acquires every release there.
    Unordered,
    /// Only some do. Those in between may lead from any flag to any other.
    Sampled,
  };

  GridOrder(Blocks blocks, Clusters clusters) : blocks_(blocks), clusters_(clusters) {}

  [[nodiscard]] const Clusters& clusters() const { return clusters_; }
  [[nodiscard]] bool is_in_order() const { return blocks_ == Blocks::InOrder; }
  [[nodiscard]] bool share_a_cluster(const Stamp& a, const Stamp& b) const {
    return a.block == b.block || (a.rank != b.rank && clusters_.beside(a.block, b.rank) == b.block);
  }

  /// A write to the flags, which makes `clock` known within `scope`. That is Cluster or Grid.
  void release(std::uint64_t block, std::span<const FlagId> flags, const SyncClock& clock, FenceScope scope);
  /// The rest of what the block's cluster does is not known.
  void release_everything(std::uint64_t block);
  [[nodiscard]] Acquired acquire(std::span<const FlagId> flags) const;

  /// For Stamp::acquired. Without an order of blocks, the access that is judged first may be the later one, so each
  /// must remember what it follows. Otherwise it is 0.
  [[nodiscard]] std::uint8_t name_of(const Knowledge& knowledge) {
    return is_in_order() || knowledge.learnt() == nullptr ? 0 : name_of(knowledge.learnt()->acquired);
  }

  /// Whether a release and an acquire lie between two accesses. `knowledge` is the second's.
  [[nodiscard]] bool orders(const Stamp& first, const Stamp& second, const Knowledge& knowledge) const;

 private:
  struct Release {
    std::uint64_t number = 0;
    /// By warp of the cluster. They include those of the releases before it in its list.
    std::vector<SyncTime> times;
  };

  /// Those of one cluster within one scope.
  struct Releases {
    std::vector<Release> all;
    std::unordered_map<FlagId, std::vector<Release>> by_flag;
  };

  /// By the first block of each cluster.
  using ReleasesByCluster = std::unordered_map<std::uint64_t, Releases>;

  [[nodiscard]] bool tells_flags_apart() const;
  /// False if the list has all of that already.
  bool append(std::vector<Release>& list, std::span<const SyncTime> times);
  [[nodiscard]] std::uint8_t name_of(const Acquired& acquired);
  /// With what those who released there had acquired, and so on.
  [[nodiscard]] const Acquired& all_behind(std::uint8_t name) const;
  [[nodiscard]] bool has_released(const Stamp& earlier, const Stamp& later, const Acquired& acquired) const;

  Blocks blocks_;
  Clusters clusters_;
  std::uint64_t count_ = 0;
  /// Those that are not listed by their flag too.
  std::uint64_t count_in_all_ = 0;
  ReleasesByCluster to_grid_;
  /// Only without an order of blocks. Otherwise the cluster's clocks have these.
  ReleasesByCluster to_cluster_;
  /// What a read of each acquires.
  std::unordered_map<FlagId, Acquired> flags_;
  std::map<Acquired, std::uint8_t> names_;
  /// By name, and worked out when it is first needed.
  mutable std::map<std::uint8_t, Acquired> behind_;
};

}  // namespace wg
