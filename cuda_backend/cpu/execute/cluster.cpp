#include "cuda_backend/cpu/execute/cluster.h"

#include <algorithm>

#include "cuda_backend/cpu/execute/async/signals.h"

namespace wg::engine::cpu {
namespace {

/// A kernel may do something else when its wait has failed. One that has tried this often is taken to try for ever.
constexpr U32 kMostFailedTries = 1 << 14;

}  // namespace

Cluster::Cluster(const LaunchState& launch, std::span<LaunchObserver* const> observers) : launch_(&launch) {
  for (U32 rank = 0; rank < launch.clusters().blocks_in_each(); ++rank)
    state_.blocks.push_back(&blocks_.emplace_back(std::make_unique<Block>(launch, observers, state_, rank))->state());
}

void Cluster::start(std::uint64_t first, std::span<const std::uint64_t> traced) {
  const auto count = static_cast<U32>(blocks_.size());
  state_.failed_tries = 0;
  if (launch_->program->is_asynchronous) state_.barrier.start(count, static_cast<U32>(launch_->shape.block.volume()));
  unfinished_.clear();
  for (U32 rank = 0; rank < count; ++rank) {
    const U64 index = rank == 0 ? first : launch_->clusters().beside(first, rank);
    unfinished_.emplace_back(blocks_[rank].get())->start(index, std::ranges::binary_search(traced, index));
  }
  if (count == 1) return;
  std::vector<const BlockObservers*> observers;
  observers.reserve(count);
  for (const BlockState* block : state_.blocks) observers.push_back(&block->observers);
  BlockObservers::join(observers);
}

bool Cluster::is_finished() const { return std::ranges::all_of(unfinished_, &Block::is_finished); }

Pause Cluster::run(Worker& worker, Exclusive* exclusive) {
  for (Block* block : unfinished_) block->begin_run();
  const auto is_due_to_pause = [](Block* block) { return !block->is_finished() && block->has_run_enough(); };
  while (!is_finished() && std::ranges::none_of(unfinished_, is_due_to_pause)) {
    Pause most = Pause::Idle;
    for (Block* block : unfinished_)
      most = std::max(most, block->run_each_warp({*launch_, worker, block->state(), exclusive}));
    if (most == Pause::Ran) continue;
    if (most == Pause::NeedsMemory) return most;
    const bool can_go_on = loosen(worker, exclusive, most == Pause::Idle);
    if (most == Pause::Spinning) return most;
    if (!can_go_on) throw failure(worker);
  }
  return std::ranges::any_of(unfinished_, &Block::needs_memory) ? Pause::NeedsMemory : Pause::Ran;
}

template <class Visit>
bool Cluster::for_each_warp(Worker& worker, Exclusive* exclusive, Visit visit) {
  bool any = false;
  for (Block* block : unfinished_) {
    const Turn turn{*launch_, worker, block->state(), exclusive};
    for (Warp& warp : block->warps()) any = visit(warp, turn) || any;
  }
  return any;
}

bool Cluster::loosen(Worker& worker, Exclusive* exclusive, bool is_idle) {
  if (for_each_warp(worker, exclusive, [](Warp& warp, const Turn&) { return warp.overtake(); })) return true;
  const auto fail_tries = [&](Warp& warp, const Turn& turn) {
    const bool has_failed = warp.fail_tries(turn);
    // Whoever spins may yet arrive.
    if (has_failed && is_idle) ++state_.failed_tries;
    return has_failed;
  };
  if (state_.failed_tries < kMostFailedTries && for_each_warp(worker, exclusive, fail_tries)) return true;
  bool is_forced = false;
  return is_idle && for_each_warp(worker, exclusive, [&](Warp& warp, const Turn& turn) {
           return is_forced = is_forced || warp.force_collective(turn);
         });
}

BlockFailure Cluster::failure(Worker& worker) {
  std::optional<BlockFailure> found;
  int most_telling = -1;
  for_each_warp(worker, nullptr, [&](Warp& warp, const Turn& turn) {
    for (const Path& path : warp.paths()) {
      if (!path.awaits()) continue;
      const Op& op = launch_->program->ops[path.pc];
      Lack lack = lack_of(op, path.lanes, warp.state(), turn);
      // Those that wait for the cluster or for a product are mostly held up by those that wait in memory.
      const int telling = lack.is_of_bytes ? 2 : only_tries(op) ? 1 : 0;
      if (telling <= most_telling) continue;
      most_telling = telling;
      found = warp.state().failure(turn, op, path.lanes, BlockFailure::Cause::EndlessWait);
      found->detail = std::move(lack.text);
      found->moments.emplace_back(found->block, 0, found->thread, op.site, -1, Space::None);
    }
    return false;
  });
  return found ? *found : (*std::ranges::find(unfinished_, false, &Block::is_finished))->deadlock();
}

void Cluster::commit(UndoJournal& journal) {
  for (Block* block : unfinished_) block->state().global.commit(journal);
}

void Cluster::end_round(const std::function<void(Block&)>& after) {
  for (const BlockState* block : state_.blocks) block->observers.tell(&BlockObserver::end_round);
  for (Block* block : unfinished_) after(*block);
  std::erase_if(unfinished_, [](const Block* block) { return block->is_finished(); });
}

}  // namespace wg::engine::cpu
