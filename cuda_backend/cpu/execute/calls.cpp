#include "cuda_backend/cpu/execute/calls.h"

#include <fmt/format.h>

#include "cuda_backend/cpu/execute/access/access.h"
#include "cuda_backend/cpu/execute/device_printf.h"
#include "cuda_backend/cpu/execute/runtime_calls.h"

namespace wg::engine::cpu {
namespace {

/// A GPU's frames are unknown here, but none is smaller than this. It lets a stack overflow go unnoticed for a while.
constexpr U64 kSmallestFrameBytes = 8;
constexpr U64 kSpareDepth = 128;
/// A GPU too drops the messages that do not fit its buffer.
constexpr std::size_t kMaxAssertBytes = 1 << 20;

void copy_variables(std::span<const Extent> to, U32 to_base, std::span<const Extent> from, U32 from_base,
                    LaneMask lanes, WarpState& warp) {
  for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    for_each_lane(lanes, [&](U32 lane) {
      std::memcpy(warp.local(lane) + to_base + to[i].offset, warp.local(lane) + from_base + from[i].offset,
                  std::min(to[i].bytes, from[i].bytes));
    });
  }
}

void restore(Register place, const std::byte* saved, LaneMask lanes, WarpState& warp) {
  std::byte* to = warp.registers() + place.offset;
  if (place.width == Width::Predicate) return write_predicate(to, read_predicate(saved), lanes);
  for_each_lane(lanes, [&](U32 lane) {
    place.width == Width::Wide ? write_lane(to, lane, read_lane<U64>(saved, lane))
                               : write_lane(to, lane, read_lane<U32>(saved, lane));
  });
}

}  // namespace

Path enter_routine(const Op& op, Path& caller, WarpState& warp, const Turn& turn) {
  const Program& program = *turn.launch.program;
  const CallSite& call = program.calls[op.target];
  const auto fail = [&](BlockFailure::Cause cause) {
    return BlockFailure(cause, caller.pc, turn.block.index, warp.first_thread(caller.lanes));
  };
  LaneMask lanes = caller.lanes;
  auto callee = call.callees.begin();
  if (call.is_indirect) {
    const std::byte* pointers = warp.operand(op, 0);
    const U64 address = read_lane<U64>(pointers, std::countr_zero(lanes));
    lanes = lanes_where(lanes, [&](U32 lane) { return read_lane<U64>(pointers, lane) == address; });
    callee =
        std::ranges::find(call.callees, address, [&](std::size_t index) { return program.routines[index].address; });
    if (callee == call.callees.end())
      throw fail(address - kCodeWindow < kWindowBytes ? BlockFailure::Cause::ForeignCall
                                                      : BlockFailure::Cause::BadJump);
  }

  const Routine& routine = program.routines[*callee];
  auto frame = std::make_shared<Frame>(caller.frame, &routine, caller.pc, caller.frame->depth + 1,
                                       rounded_up(caller.frame->end(), routine.alignment));
  if (frame->depth > turn.launch.stack_bytes / kSmallestFrameBytes + kSpareDepth || frame->end() > kMaxStackBytes)
    throw fail(BlockFailure::Cause::StackOverflow);
  warp.reserve_local(frame->end());
  copy_variables(frame->routine->parameters, frame->base, call.arguments, caller.frame->base, lanes, warp);
  for (const Register& own : frame->routine->own_registers) {
    const std::byte* place = warp.registers() + own.offset;
    frame->saved_registers.insert(frame->saved_registers.end(), place, place + register_bytes(own.width));
  }
  caller.lanes &= ~lanes;
  const U32 entry = frame->routine->entry;
  return {std::move(frame), entry, lanes};
}

void leave_routine(Path& path, WarpState& warp, const Program& program) {
  const std::shared_ptr<const Frame> frame = std::move(path.frame);
  path.frame = frame->caller;
  path.pc = frame->call_pc + 1;
  const CallSite& call = program.calls[program.ops[frame->call_pc].target];
  copy_variables(call.results, path.frame->base, frame->routine->results, frame->base, path.lanes, warp);
  const std::byte* saved = frame->saved_registers.data();
  for (const Register& own : frame->routine->own_registers) {
    restore(own, saved, path.lanes, warp);
    saved += register_bytes(own.width);
  }
}

void call_library(const Op& op, const Path& path, WarpState& warp, const Turn& turn) {
  const CallSite& call = turn.launch.program->calls[op.target];
  Exclusive& exclusive = *turn.exclusive;
  for (LaneMask rest = path.lanes; rest != 0; rest &= rest - 1) {
    const U32 lane = std::countr_zero(rest);
    std::byte* frame = warp.local(lane) + path.frame->base;
    const auto argument = [&](std::size_t index) {
      U64 value = 0;
      std::memcpy(&value, frame + call.arguments.at(index).offset,
                  std::min<std::size_t>(call.arguments[index].bytes, sizeof value));
      return value;
    };
    const ReadMemory read = [&](U64 address) { return readable_at(address, lane, *path.frame, warp, turn); };
    U64 result = 0;
    switch (static_cast<LibraryFunction>(op.operands.mode)) {
      case LibraryFunction::Print:
        result = static_cast<U64>(device_printf(exclusive.output->printed, argument(0), argument(1), read));
        break;
      case LibraryFunction::Assert: {
        if (exclusive.output->failed_asserts.size() >= kMaxAssertBytes) break;
        const Dim3 block = turn.launch.shape.grid.position_of(turn.block.index);
        const Dim3 thread = turn.launch.shape.block.position_of(warp.first_thread(rest));
        exclusive.output->failed_asserts +=
            fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                        text_at(argument(1), read), argument(2), text_at(argument(3), read), block.x, block.y, block.z,
                        thread.x, thread.y, thread.z, text_at(argument(0), read));
        break;
      }
      case LibraryFunction::Runtime:
        result = call_runtime(call, rest, path, warp, turn);
        break;
      case LibraryFunction::Allocate:
        result = exclusive.heap->allocate(argument(0));
        break;
      case LibraryFunction::Free:
        if (!exclusive.heap->release(argument(0)))
          throw BlockFailure(BlockFailure::Cause::BadFree, path.pc, turn.block.index, warp.first_thread(rest));
    }
    for (const Extent& extent : call.results)
      std::memcpy(frame + extent.offset, &result, std::min<std::size_t>(extent.bytes, sizeof result));
  }
}

}  // namespace wg::engine::cpu
