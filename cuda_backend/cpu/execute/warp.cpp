#include "cuda_backend/cpu/execute/warp.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "cuda_backend/cpu/execute/access/access.h"
#include "cuda_backend/cpu/execute/access/texel_access.h"
#include "cuda_backend/cpu/execute/async/bulk_copies.h"
#include "cuda_backend/cpu/execute/async/signals.h"
#include "cuda_backend/cpu/execute/calls.h"
#include "cuda_backend/cpu/execute/collectives.h"
#include "cuda_backend/cpu/execute/matrices.h"

namespace wg::engine::cpu {
namespace {

constexpr U64 kStepsOfATurn = 512;

/// Lanes in a loop that polls memory let the others go ahead after this many turns; far sooner if each turn asks and
/// hears the same as the last. That is how a lock's holder gets to release it.
constexpr U32 kPatience = 1 << 16;
constexpr U32 kRepeatWeight = kPatience / 4;

U64 hash_of(U32 site) {
  const U64 mixed = (site + U64{1}) * 0x9e3779b97f4a7c15;
  return (mixed ^ (mixed >> 31)) * 0xbf58476d1ce4e5b9;
}

U64 now_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

/// Whether lanes at these two ops can meet.
bool are_alike(const Op& first, const Op& second) {
  return &first == &second || (first.code == Code::Collective && second.code == Code::Collective &&
                               first.operands.mode == second.operands.mode);
}

}  // namespace

Warp::Warp(const LaunchState& launch, std::uint32_t number, std::uint32_t rank)
    : state_(launch, number, rank),
      kernel_frame_(std::make_shared<Frame>(nullptr, &launch.program->routines.front())) {}

void Warp::start(const LaunchState& launch, std::uint64_t block, bool is_traced) {
  state_.start(launch, block, is_traced);
  paths_.start({kernel_frame_, kernel_frame_->routine->entry, state_.live});
  polled_before_ = impatience_ = 0;
  awaits_ = false;
}

const Path& Warp::foremost() const {
  return *std::ranges::min_element(paths_.all(), {},
                                   [](const Path& path) { return std::pair(path.lanes == 0, path.pc); });
}

Pause Warp::run(const Turn& turn) {
  const U64 limit = turn.block.steps + kStepsOfATurn;
  Pause pause = Pause::Idle;
  if (awaits_) release(turn);
  while (Path* path = paths_.next()) {
    pause = Pause::Ran;
    const Outcome outcome = run_path(*path, turn);
    if (outcome == Outcome::NeedsMemory) return Pause::NeedsMemory;
    if (outcome == Outcome::MustPause || (outcome == Outcome::MayPause && turn.block.steps >= limit)) return pause;
  }
  return paths_.end_yields() ? Pause::Spinning : pause;
}

Warp::Outcome Warp::run_path(Path& path, const Turn& turn) {
  const Op* const ops = turn.launch.program->ops.data();
  std::byte* const registers = state_.registers();
  const LaneMask lanes = path.lanes;
  U64 steps = turn.block.steps;
  for (const Op* op = ops + path.pc;; ++op) {
    const LaneMask active = lanes & (read_predicate(registers + op->guard) ^ op->guard_flip);
    steps += op->steps;
    if (op->code == Code::Arithmetic) {
      if (active != 0) op->compute(registers, op->operands, active);
      continue;
    }
    turn.block.steps = steps;
    path.pc = static_cast<U32>(op - ops);
    const auto wait_for_memory = [&] {
      turn.block.steps -= op->steps;
      return Outcome::NeedsMemory;
    };
    if (active == 0 && op->code != Code::Branch) continue;
    switch (op->code) {
      case Code::Arithmetic:
        break;
      case Code::Load:
      case Code::Store:
      case Code::Atomic:
        if (!execute_access(*op, active, *path.frame, state_, turn)) return wait_for_memory();
        break;
      case Code::Fetch:
      case Code::SurfaceLoad:
      case Code::SurfaceStore:
        execute_texel_access(*op, active, state_, turn);
        break;
      case Code::FrameAddress:
        state_.fill({op->operands.offsets[0], Width::Wide}, active, path.frame->base + op->offset);
        break;
      case Code::ActiveMask:
        state_.fill({op->operands.offsets[0], Width::Narrow}, active, active);
        break;
      case Code::Clock:
      case Code::Timer:
        state_.fill({op->operands.offsets[0], Width::Wide}, active, op->code == Code::Clock ? steps : now_ns());
        break;
      case Code::Sleep:
        state_.note_poll(0);
        break;
      case Code::Fence:
        if (op->is_ordered && !turn.claim_memory()) return wait_for_memory();
        state_.note(turn, *op, active, 0);
        turn.block.observers.tell(&BlockObserver::fence, LanesAt{op->site, state_.number(), active});
        break;
      case Code::Collective: {
        const Party party{op, lanes};
        if (lanes == state_.live || (members_of(party, state_) & state_.live & ~lanes) == 0) {
          execute_collective({&party, 1}, state_, turn);
          break;
        }
        path.wait = Wait::Collective;
        meet(turn, false);
        return Outcome::GoOn;
      }
      case Code::Matrix:
        if (lanes == state_.live) {
          execute_matrix(*op, lanes, state_, turn);
          break;
        }
        path.wait = Wait::Collective;
        meet(turn, false);
        return Outcome::GoOn;
      case Code::Signal:
        if (!execute_signal(*op, active, state_, turn)) return wait_for_memory();
        break;
      case Code::Await: {
        const LaneMask through = lanes_let_through(*op, lanes, state_, turn);
        if (through != 0) finish_wait(*op, through, state_, turn);
        if (through != lanes) return hold(*op, path, through, turn);
        break;
      }
      case Code::BulkCopy:
        if (!execute_bulk_copy(*op, active, *path.frame, state_, turn)) return wait_for_memory();
        break;
      case Code::Library:
        if (!turn.claim_memory()) return wait_for_memory();
        call_library(*op, path, state_, turn);
        if (static_cast<LibraryFunction>(op->operands.mode) == LibraryFunction::Assert)
          return exit(*op, path, true, turn);
        break;
      case Code::Barrier:
        return arrive(*op, path, turn);
      case Code::Call:
        return call(*op, path, turn);
      case Code::Jump:
        return jump(path, op->target);
      case Code::Branch:
        return branch(*op, path, active, turn);
      case Code::Switch:
        return branch_by_index(*op, path, turn);
      case Code::Return:
        leave_routine(path, state_, *turn.launch.program);
        return Outcome::MayPause;
      case Code::Exit:
      case Code::Trap:
        return exit(*op, path, op->code == Code::Trap, turn);
    }
  }
}

Warp::Outcome Warp::jump(Path& path, std::uint32_t target) {
  if (std::exchange(path.pc, target) < target) return Outcome::GoOn;
  if (state_.polled == 0) return Outcome::MayPause;
  impatience_ += state_.polled == polled_before_ ? kRepeatWeight : 1;
  polled_before_ = std::exchange(state_.polled, 0);
  if (impatience_ >= kPatience) {
    impatience_ = 0;
    path.wait = Wait::Yielded;
  }
  return Outcome::MayPause;
}

Warp::Outcome Warp::branch(const Op& op, Path& path, LaneMask taken, const Turn& turn) {
  const bool diverges = taken != 0 && taken != path.lanes;
  state_.note(turn, op, path.lanes, taken, diverges);
  if (!diverges) return jump(path, taken != 0 ? op.target : op.other);
  Path rest = path;
  rest.lanes &= ~taken;
  path.lanes = taken;
  const Outcome outcome = std::max(jump(path, op.target), jump(rest, op.other));
  paths_.add(std::move(rest));
  return outcome;
}

Warp::Outcome Warp::branch_by_index(const Op& op, Path& path, const Turn& turn) {
  const std::vector<U32>& table = turn.launch.program->jump_tables[op.target];
  const std::byte* indices = state_.operand(op, 0);
  const Path whole = path;
  LaneMask rest = std::exchange(path.lanes, 0);
  Outcome outcome = Outcome::GoOn;
  while (rest != 0) {
    const U32 index = read_lane<U32>(indices, std::countr_zero(rest));
    if (index >= table.size())
      throw BlockFailure(BlockFailure::Cause::BadJump, whole.pc, turn.block.index, state_.first_thread(rest));
    Path part = whole;
    part.lanes = lanes_where(rest, [&](U32 lane) { return read_lane<U32>(indices, lane) == index; });
    if (rest == whole.lanes) state_.note(turn, op, rest, rest & ~part.lanes, rest != part.lanes);
    rest &= ~part.lanes;
    outcome = std::max(outcome, jump(part, table[index]));
    paths_.add(std::move(part));
  }
  return outcome;
}

Warp::Outcome Warp::call(const Op& op, Path& path, const Turn& turn) {
  Path inside = enter_routine(op, path, state_, turn);
  if (path.lanes == 0) {
    path = std::move(inside);
  } else {
    paths_.add(std::move(inside));
  }
  return Outcome::GoOn;
}

Warp::Outcome Warp::exit(const Op& op, Path& path, bool traps, const Turn& turn) {
  state_.note(turn, op, path.lanes, 0);
  if (traps) state_.report(turn, op, path.lanes, Problem::Trap);
  turn.block.observers.tell(&BlockObserver::exit, state_.number(), path.lanes);
  if (turn.launch.program->is_asynchronous) {
    turn.block.cluster.barrier.leave(turn.block.rank, state_.number(), path.lanes);
    if (path.lanes == state_.live) turn.block.products[state_.number()] = kAllProducts;
  }
  state_.live &= ~std::exchange(path.lanes, 0);
  if (state_.live != 0) meet(turn, false);
  return Outcome::GoOn;
}

Warp::Outcome Warp::arrive(const Op& op, Path& path, const Turn& turn) {
  const auto mode = static_cast<BarrierMode>(op.operands.mode);
  const U32 lane = std::countr_zero(path.lanes);
  const U32 number = read_lane<U32>(state_.operand(op, 0), lane) % Barriers::kCount;
  const U32 threads = read_lane<U32>(state_.operand(op, 1), lane);
  const LanesAt at{op.site, state_.number(), path.lanes};
  is_for_all(number, threads) ? turn.block.observers.tell(&BlockObserver::arrive_with_all, at)
                              : turn.block.observers.tell(&BlockObserver::arrive, at, number);
  turn.block.barriers.arrive(number, threads, state_.number(), path.lanes,
                             mode >= BarrierMode::Count ? read_predicate(state_.operand(op, 3)) : 0);
  turn.block.barrier_signature += hash_of(op.site) * lane_count(path.lanes);
  state_.note(turn, op, path.lanes, number);
  if (mode == BarrierMode::Arrive) {
    ++path.pc;
    return Outcome::MustPause;
  }
  path.wait = Wait::Barrier;
  path.barrier = static_cast<U8>(number);
  return Outcome::GoOn;
}

Warp::Outcome Warp::hold(const Op& op, Path& path, LaneMask through, const Turn& turn) {
  awaits_ = true;
  path.wait = Wait::Held;
  path.lanes &= ~through;
  // The others execute it again.
  if (through == 0) turn.block.steps -= op.steps;
  if (through != 0) paths_.add({path.frame, path.pc + 1, through});
  return Outcome::GoOn;
}

void Warp::release(const Turn& turn) {
  awaits_ = false;
  for (Path& path : paths_.all()) {
    if (!path.awaits()) continue;
    if (lanes_let_through(turn.launch.program->ops[path.pc], path.lanes, state_, turn) != 0) path.wait = Wait::None;
    awaits_ = awaits_ || path.awaits();
  }
}

bool Warp::fail_tries(const Turn& turn) {
  if (!awaits_) return false;
  bool any = false;
  for (Path& path : paths_.all()) {
    const Op& op = turn.launch.program->ops[path.pc];
    if (!path.awaits() || !only_tries(op) || lanes_let_through(op, path.lanes, state_, turn) != 0) continue;
    fail_wait(op, path.lanes, state_);
    turn.block.steps += op.steps;
    path.wait = Wait::None;
    ++path.pc;
    // It gives way at its next try, so a sleep in its loop need not.
    impatience_ = 0;
    any = true;
  }
  return any;
}

bool Warp::open_barrier(std::uint32_t number, BarrierVotes votes, const Program& program) {
  bool any = false;
  for (Path& path : paths_.all()) {
    if (path.wait != Wait::Barrier || path.barrier != number) continue;
    any = true;
    const Op& op = program.ops[path.pc++];
    path.wait = Wait::None;
    const auto mode = static_cast<BarrierMode>(op.operands.mode);
    if (mode < BarrierMode::Count) continue;
    state_.fill({op.operands.offsets[2], mode == BarrierMode::Count ? Width::Narrow : Width::Predicate}, path.lanes,
                mode == BarrierMode::All ? votes.yes / votes.all : votes.yes);
  }
  return any;
}

bool Warp::meet(const Turn& turn, bool forced) {
  const std::vector<Op>& ops = turn.launch.program->ops;
  bool any = false;
  for (const Path& first : paths_.all()) {
    if (first.wait != Wait::Collective) continue;
    std::vector<Party> parties;
    LaneMask wanted = first.lanes;
    LaneMask present = 0;
    for (LaneMask before = ~present; std::exchange(before, present) != present;) {
      for (const Path& path : paths_.all()) {
        if (path.wait != Wait::Collective || (path.lanes & wanted & ~present) == 0 ||
            !are_alike(ops[path.pc], ops[first.pc]))
          continue;
        wanted |= members_of(parties.emplace_back(&ops[path.pc], path.lanes), state_);
        present |= path.lanes;
      }
    }
    const LaneMask absent = wanted & state_.live & ~present;
    if (absent != 0 && !forced) continue;
    if (absent != 0) state_.report(turn, ops[first.pc], first.lanes, Problem::AbsentLanes, Space::None, absent);
    ops[first.pc].code == Code::Matrix ? execute_matrix(ops[first.pc], present, state_, turn)
                                       : execute_collective(parties, state_, turn);
    for (Path& path : paths_.all()) {
      if ((path.lanes & present) == 0) continue;
      path.wait = Wait::None;
      ++path.pc;
    }
    any = true;
    if (forced) break;
  }
  return any;
}

}  // namespace wg::engine::cpu
