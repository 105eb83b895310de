#include "cuda_backend/cpu/execute/observer.h"

#include <limits>
#include <stdexcept>

namespace wg::engine::cpu {

BlockObservers::BlockObservers(std::span<LaunchObserver* const> observers, BlockState& block) {
  if (observers.size() > std::numeric_limits<ObserverSet>::digits) throw std::length_error("too many observers");
  for (LaunchObserver* observer : observers) {
    const BlockObserver& added = *all_.emplace_back(observer->for_block(block));
    for (const Space space : {Space::Shared, Space::Local, Space::Constant, Space::Cluster}) {
      if (added.watches(space)) by_space_[static_cast<std::size_t>(space)] |= 1U << (all_.size() - 1);
    }
  }
}

void BlockObservers::join(std::span<const BlockObservers* const> by_rank) {
  for (std::size_t i = 0; i < by_rank.front()->all_.size(); ++i) {
    std::vector<BlockObserver*> alike;
    alike.reserve(by_rank.size());
    for (const BlockObservers* each : by_rank) alike.push_back(each->all_[i].get());
    for (BlockObserver* observer : alike) observer->join_cluster(alike);
  }
}

ObserverSet BlockObservers::ask(const RegionUse& use, AccessKind kind) const {
  ObserverSet wanting = 0;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (all_[i]->subscribes(use, kind)) wanting |= 1U << i;
  }
  return wanting;
}

}  // namespace wg::engine::cpu
