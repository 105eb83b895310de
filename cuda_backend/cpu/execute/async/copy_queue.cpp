#include "cuda_backend/cpu/execute/async/copy_queue.h"

#include <cstring>

#include "cuda_backend/cpu/execute/lanes.h"

namespace wg::engine::cpu {
namespace {

/// A kernel that never waits must not fill the computer's memory. This many copies of a word are twice what a block's
/// shared memory holds.
constexpr std::size_t kMostUnfinishedCopies = 4096;

void finish_lanes(CopyQueue::Copy& copy, LaneMask lanes, std::span<std::byte> shared) {
  for_each_lane(copy.lanes & lanes,
                [&](U32 lane) { std::memcpy(&shared[copy.offsets[lane]], copy.values[lane].data(), copy.bytes); });
  copy.lanes &= ~lanes;
}

}  // namespace

void CopyQueue::clear() {
  entries_.clear();
  finished_ = 0;
  open_groups_ = {};
}

void CopyQueue::start(const Copy& copy, std::span<std::byte> shared) {
  if (entries_.size() == kMostUnfinishedCopies) finish_first(finished_ + 1, kAllLanes, shared);
  entries_.push_back({copy, open_groups_});
}

void CopyQueue::commit(LaneMask lanes) {
  for_each_lane(lanes, [&](U32 lane) { ++open_groups_[lane]; });
}

void CopyQueue::finish_groups(LaneMask lanes, std::uint32_t unfinished, std::span<std::byte> shared) {
  for (Entry& entry : entries_) {
    const auto is_due = [&](U32 lane) { return open_groups_[lane] - entry.groups[lane] > unfinished; };
    finish_lanes(entry.copy, lanes_where(entry.copy.lanes & lanes, is_due), shared);
  }
  drop_finished();
}

void CopyQueue::finish_first(std::uint64_t count, LaneMask lanes, std::span<std::byte> shared) {
  for (std::uint64_t number = finished_; number < count; ++number)
    finish_lanes(entries_[number - finished_].copy, lanes, shared);
  drop_finished();
}

void CopyQueue::drop_finished() {
  for (; !entries_.empty() && entries_.front().copy.lanes == 0; ++finished_) entries_.pop_front();
}

}  // namespace wg::engine::cpu
