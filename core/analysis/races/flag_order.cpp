#include "core/analysis/races/flag_order.h"

#include <algorithm>
#include <bit>

#include "core/trace/cluster_address.h"

namespace wg {
namespace {

constexpr std::uint64_t kFlagBytes = 4;
constexpr FlagId kSharedFlag = FlagId{1} << 63;
constexpr std::size_t kMaxNearFlags = 512;

}  // namespace

FlagWords::FlagWords(const WarpAccess& access, std::uint32_t bytes, Space space, std::uint32_t rank)
    : are_global(space == Space::Global) {
  const FlagId first = are_global ? 0 : kSharedFlag | ClusterAddress{rank, 0}.bits();
  for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
    const std::uint64_t address = access.address_of(std::countr_zero(rest));
    for (std::uint64_t word = address / kFlagBytes; word * kFlagBytes < address + bytes; ++word) {
      if (ids.empty() || ids.back() != first + word) ids.push_back(first + word);
    }
  }
}

void FlagOrder::Released::add(std::span<const FlagId> flags, const SyncClock& clock) {
  if (at_any_) return at_any_->join(clock);
  for (const FlagId flag : flags) by_flag_[flag].join(clock);
  if (by_flag_.size() <= kMaxNearFlags) return;
  at_any_.emplace();
  for (const auto& [flag, released] : by_flag_) at_any_->join(released);
  by_flag_.clear();
}

void FlagOrder::Released::tell(std::span<const FlagId> flags, ClusterOrder& order, Actor warp) const {
  if (at_any_) return order.learn(warp, *at_any_);
  for (const FlagId flag : flags) {
    if (const auto found = by_flag_.find(flag); found != by_flag_.end()) order.learn(warp, found->second);
  }
}

void FlagOrder::start() {
  fenced_ = {};
  in_block_.assign(order_->blocks(), {});
  in_cluster_ = {};
}

void FlagOrder::fence(Actor warp, FenceScope scope) {
  if (scope == FenceScope::None) return;
  const SyncClock clock{.times = order_->clock_of(warp).times};
  for (const FenceScope within : {FenceScope::Block, FenceScope::Cluster, FenceScope::Grid}) {
    if (within <= scope) fenced_[static_cast<std::size_t>(within)].join(clock);
  }
}

void FlagOrder::keep_fenced(SyncClock& clock, FenceScope scope, Actor first, Actor end) const {
  for (Actor actor = first; actor < std::min<std::size_t>(end, clock.times.size()); ++actor)
    clock.times[actor] = std::min(clock.times[actor], fenced(scope).at(actor));
}

void FlagOrder::release(Stamp& write, const FlagWords& flags) {
  const Actor warp = write.actor();
  if (fenced(FenceScope::Block).empty() && order_->of(warp).learnt() == nullptr) return;
  SyncClock clock = order_->clock_of(warp);
  // Each wider scope gets less. Who has seen the write comes after it, so it counts as a part of what it releases.
  const auto narrow = [&](FenceScope scope, Actor first, Actor end) {
    keep_fenced(clock, scope, first, end);
    if (clock.at(warp) != 0) write.time = clock.at(warp) - 1;
  };
  narrow(FenceScope::Block, warp, warp + 1);
  in_block_[write.rank].add(flags.ids, clock);
  if (order_->blocks() > 1) {
    narrow(FenceScope::Cluster, actor_of(write.rank, 0), actor_of(write.rank + 1, 0));
    in_cluster_.add(flags.ids, clock);
  }
  clock.times.resize(std::min<std::size_t>(clock.times.size(), order_->warps_end()));
  if (leaves_cluster_to_grid()) grid_->release(write.block, flags.ids, clock, FenceScope::Cluster);
  if (!flags.are_global) return;
  narrow(FenceScope::Grid, 0, order_->warps_end());
  grid_->release(write.block, flags.ids, clock, FenceScope::Grid);
}

void FlagOrder::acquire(Actor warp, const FlagWords& flags) {
  in_block_[rank_of(warp)].tell(flags.ids, *order_, warp);
  if (order_->blocks() > 1) in_cluster_.tell(flags.ids, *order_, warp);
  if (flags.are_global || leaves_cluster_to_grid()) order_->learn(warp, {.acquired = grid_->acquire(flags.ids)});
}

}  // namespace wg
