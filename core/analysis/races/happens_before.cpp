#include "core/analysis/races/happens_before.h"

#include <algorithm>
#include <utility>

namespace wg {
namespace {

/// An older meeting of some lanes counts as one of the whole warp.
constexpr std::size_t kMaxMeetings = 32;
/// After that many, whatever any block has done counts as released.
constexpr std::uint64_t kMaxReleases = std::uint64_t{1} << 17;

}  // namespace

LaneMask Knowledge::lanes_after(std::uint32_t lane, SyncTime time) const {
  LaneMask reached = 1U << lane;
  if (!details_) return reached;
  for (const Meeting& meeting : details_->meetings) {
    if (time < meeting.time && (meeting.lanes & reached) != 0) reached |= meeting.lanes;
  }
  return reached;
}

Knowledge::Details& Knowledge::own_details() {
  if (details_.use_count() != 1) details_ = std::make_shared<Details>(details_ ? *details_ : Details{});
  return *details_;
}

void GridOrder::release(std::uint64_t block, const WarpTimes& times) {
  if (++count_ <= kMaxReleases) by_block_[block].push_back({count_, times});
}

bool GridOrder::has_released(const Stamp& stamp, std::uint64_t among_first) const {
  if (std::min(among_first, count_) > kMaxReleases) return true;
  const auto found = by_block_.find(stamp.block);
  if (found == by_block_.end()) return false;
  // Each of a block's releases includes those before it.
  const auto after = std::ranges::upper_bound(found->second, among_first, {}, &Release::number);
  return after != found->second.begin() && stamp.time < std::prev(after)->times[stamp.warp];
}

bool GridOrder::orders(const Stamp& first, const Stamp& second, std::uint64_t acquired) const {
  return (acquired != 0 && has_released(first, acquired)) ||
         (is_sampled() && first.has_acquired && has_released(second, UINT64_MAX));
}

void BlockOrder::Clock::join(const Clock& other) {
  for (std::uint32_t warp = 0; warp < kWarpSize; ++warp) warps[warp] = std::max(warps[warp], other.warps[warp]);
  acquired = std::max(acquired, other.acquired);
}

void BlockOrder::start(std::uint64_t block, std::uint32_t warps) {
  block_ = block;
  now_ = 0;
  warps_.assign(warps, {});
  barriers_.clear();
  flags_.reset();
}

void BlockOrder::meet(std::uint32_t warp, LaneMask lanes, bool is_whole) {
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

void BlockOrder::pass_together() {
  Knowledge common;
  common.block_floor_ = common.warp_floor_ = ++now_;
  for (const Warp& warp : warps_) common.acquired_ = std::max(common.acquired_, warp.knowledge.acquired_);
  for (Warp& warp : warps_) warp = {common, warp.barriers + 1};
}

BlockOrder::Clock BlockOrder::clock_of(std::uint32_t warp) {
  const Knowledge& knowledge = of(warp);
  Clock clock{.acquired = knowledge.acquired_};
  clock.warps.fill(knowledge.block_floor_);
  if (knowledge.details_) clock.join({knowledge.details_->warps});
  clock.warps[warp] = ++now_;
  return clock;
}

void BlockOrder::learn(std::uint32_t warp, const Clock& clock) {
  Knowledge& knowledge = warps_[warp].knowledge;
  Clock known{knowledge.own_details().warps, knowledge.acquired_};
  known.join(clock);
  knowledge.details_->warps = known.warps;
  knowledge.acquired_ = known.acquired;
}

void BlockOrder::arrive(std::uint32_t barrier, std::uint32_t warp) { barriers_[barrier].join(clock_of(warp)); }

void BlockOrder::pass(std::uint32_t barrier, std::uint32_t warp) { learn(warp, barriers_[barrier]); }

void BlockOrder::fence(std::uint32_t warp, FenceScope scope) {
  if (!flags_) flags_ = std::make_unique<Flags>();
  const Clock clock = clock_of(warp);
  flags_->fenced_in_block.join(clock);
  if (scope != FenceScope::Grid) return;
  flags_->fenced_on_device.join(clock);
  flags_->is_new_to_grid = true;
}

void BlockOrder::release(Stamp& write, GridOrder* grid) {
  if (!flags_) return;
  flags_->released.join(flags_->fenced_in_block);
  if (grid != nullptr && std::exchange(flags_->is_new_to_grid, false))
    grid->release(block_, flags_->fenced_on_device.warps);
  // Who has seen the write comes after it, so it counts as a part of what it releases.
  const SyncTime on_device = grid != nullptr ? flags_->fenced_on_device.warps[write.warp] : 0;
  const SyncTime fenced = on_device != 0 ? on_device : flags_->fenced_in_block.warps[write.warp];
  if (fenced != 0) write.time = fenced - 1;
}

void BlockOrder::acquire(std::uint32_t warp, const GridOrder* grid) {
  if (flags_) learn(warp, flags_->released);
  if (grid != nullptr) warps_[warp].knowledge.acquired_ = grid->acquire();
}

}  // namespace wg
