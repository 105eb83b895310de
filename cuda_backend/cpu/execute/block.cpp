#include "cuda_backend/cpu/execute/block.h"

#include <algorithm>
#include <utility>

namespace wg::engine::cpu {
namespace {

constexpr U64 kStepsOfARun = 1 << 16;

}  // namespace

Block::Block(const LaunchState& launch, std::span<LaunchObserver* const> observers, ClusterState& cluster,
             std::uint32_t rank)
    : launch_(&launch), state_(*launch.memory, observers, cluster, rank) {
  for (U32 number = 0; number < warps_in(launch.shape.block); ++number) warps_.emplace_back(launch, number, rank);
  if (launch.program->is_asynchronous) state_.copies.resize(warps_.size());
}

void Block::start(std::uint64_t index, bool is_traced) {
  state_.index = index;
  state_.steps = state_.barrier_signature = 0;
  state_.shared.assign(launch_->shared_end(), std::byte{});
  state_.global.clear();
  state_.has_ended = false;
  state_.memory_barriers.clear();
  for (CopyQueue& copies : state_.copies) copies.clear();
  state_.products.assign(state_.copies.size(), 0);
  state_.observers.tell(&BlockObserver::start);
  for (Warp& warp : warps_) warp.start(*launch_, index, is_traced);
  running_ = ~WarpMask{0} >> (kWarpSize - warps_.size());
}

void Block::open_barrier(std::uint32_t number, BarrierVotes votes, WarpMask arrived, std::uint32_t threads) {
  if (!is_for_all(number, threads)) state_.observers.tell(&BlockObserver::complete, number);
  for_each_lane(arrived, [&](U32 warp) {
    const bool has_waited = warps_[warp].open_barrier(number, votes, *launch_->program);
    if (has_waited && !is_for_all(number, threads)) state_.observers.tell(&BlockObserver::pass, warp, number);
  });
  if (is_for_all(number, threads)) state_.observers.tell(&BlockObserver::pass_with_all);
}

BlockFailure Block::deadlock() {
  Warp& stuck = warps_[std::countr_zero(running_)];
  BlockFailure failure(BlockFailure::Cause::Deadlock, stuck.foremost().pc, state_.index,
                       stuck.state().first_thread(stuck.foremost().lanes));
  for_each_lane(running_, [&](U32 number) {
    const Path& path = warps_[number].foremost();
    const U32 site = launch_->program->ops[path.pc].site;
    if (site == kNoSite || failure.moments.size() != (path.pc == failure.pc ? 0 : 1)) return;
    failure.moments.emplace_back(state_.index, 0, warps_[number].state().first_thread(path.lanes), site, -1,
                                 Space::None);
  });
  return failure;
}

Pause Block::run_each_warp(const Turn& turn) {
  Pause most = Pause::Idle;
  for (WarpMask rest = running_; rest != 0; rest &= rest - 1) {
    const U32 number = std::countr_zero(rest);
    Warp& warp = warps_[number];
    const Pause pause = warp.run(turn);
    most = std::max(most, pause);
    needs_memory_ = needs_memory_ || pause == Pause::NeedsMemory;
    if (warp.state().live == 0) running_ &= ~(1U << number);
    state_.barriers.update(number, warp.state().live, running_, [&](auto... barrier) {
      open_barrier(barrier...);
      most = Pause::Ran;
    });
  }
  state_.has_ended = is_finished();
  return most;
}

void Block::begin_run() {
  last_step_ = state_.steps + kStepsOfARun;
  needs_memory_ = false;
  state_.global_accesses = 0;
}

std::optional<ptx::SourcePosition> Block::busy_loop() const {
  const Program& program = *launch_->program;
  for (WarpMask rest = running_; rest != 0; rest &= rest - 1) {
    const Path& path = warps_[std::countr_zero(rest)].foremost();
    for (U32 pc = path.pc; pc < program.ops.size() && path.wait <= Wait::Yielded; ++pc) {
      const Op& op = program.ops[pc];
      if ((op.code == Code::Jump || op.code == Code::Branch) && std::min(op.target, op.other) <= path.pc)
        return program.positions[pc];
    }
  }
  return std::nullopt;
}

std::optional<BlockTrace> Block::take_trace(bool at_once) {
  const auto is_done = [](Warp& warp) { return warp.state().live == 0 || warp.state().trace()->capped; };
  if (!warps_.front().state().trace() || !(at_once || std::ranges::all_of(warps_, is_done))) return std::nullopt;
  BlockTrace trace{.block = state_.index};
  U64 first_clock = UINT64_MAX;
  for (Warp& warp : warps_) {
    WarpTrace& taken = trace.warps.emplace_back(*std::exchange(warp.state().trace(), std::nullopt));
    taken.capped = taken.capped || warp.state().live != 0;
    if (!taken.events.empty()) first_clock = std::min(first_clock, taken.events.front().clock());
  }
  for (WarpTrace& warp : trace.warps) {
    for (TraceEvent& event : warp.events) {
      event = {event.clock() - first_clock, event.site(),        event.mask(),        event.detail(),
               event.first_address(),       event.first_value(), event.value_words(), event.space()};
    }
  }
  return trace;
}

}  // namespace wg::engine::cpu
