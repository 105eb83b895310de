#include "core/analysis/races/cluster_order.h"

#include <span>
#include <utility>

namespace wg {
namespace {

/// An older meeting of some lanes counts as one of the whole warp.
constexpr std::size_t kMaxMeetings = 32;

}  // namespace

void ClusterOrder::start(std::uint32_t blocks, std::uint32_t warps) {
  blocks_ = blocks;
  warps_in_block_ = warps;
  actors_ = actor_of(blocks, 0);
  now_ = 0;
  warps_.assign(actor_of(blocks - 1, warps), {});
}

void ClusterOrder::meet(Actor warp, LaneMask lanes, bool is_whole) {
  Knowledge& knowledge = warps_[warp].knowledge;
  ++now_;
  if (is_whole) {
    knowledge.warp_floor_ = now_;
    if (knowledge.details_ && !knowledge.details_->meetings.empty()) knowledge.own_details().meetings.clear();
    return;
  }
  std::vector<Knowledge::Meeting>& meetings = knowledge.own_details().meetings;
  if (!meetings.empty() && meetings.back().lanes == lanes) meetings.pop_back();
  meetings.push_back({lanes, now_});
  if (meetings.size() <= kMaxMeetings) return;
  knowledge.warp_floor_ = meetings.front().time;
  meetings.erase(meetings.begin());
}

void ClusterOrder::pass_together(std::uint32_t rank) {
  const std::span block = std::span(warps_).subspan(actor_of(rank, 0), warps_in_block_);
  Knowledge common;
  common.block_floor_ = common.warp_floor_ = ++now_;
  const SyncClock* previous = nullptr;
  for (const Warp& warp : block) {
    const SyncClock* learnt = warp.knowledge.learnt();
    if (learnt != nullptr && std::exchange(previous, learnt) != learnt) common.own_details().clock.join(*learnt);
  }
  for (Warp& warp : block) warp = {common, warp.barriers + 1};
}

SyncClock ClusterOrder::clock_of(Actor warp) {
  const Knowledge& knowledge = of(warp);
  SyncClock clock = knowledge.details_ ? knowledge.details_->clock : SyncClock();
  const Actor first = actor_of(rank_of(warp), 0);
  for (Actor end = first + warps_in_block_; end > first; --end) clock.raise(end - 1, knowledge.block_floor_);
  clock.times[warp] = ++now_;
  return clock;
}

void ClusterOrder::learn(Actor warp, const SyncClock& clock) {
  if (!clock.empty()) warps_[warp].knowledge.own_details().clock.join(clock);
}

}  // namespace wg
