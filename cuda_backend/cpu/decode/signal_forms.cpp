// Arrivals and waits, at a cluster's barrier, at barriers in memory, and for a thread's groups of unfinished work.
#include <bit>

#include "cuda_backend/cpu/decode/forms.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using Deed = SignalMode::Deed;

/// Refuses the instruction if it has any word that no barrier here knows.
void require_known_words(const Instruction& instruction) {
  if (instruction.has(Modifier::Unknown)) refuse(instruction);
}

DraftOperand number_or(std::uint32_t usual, const ptx::Operand* given, RoutineWriter& writer) {
  return given != nullptr ? writer.input(*given, kWord) : DraftOperand{writer.constant(Width::Narrow, usual)};
}

/// The op, and its first operand.
std::pair<Op, DraftOperand> barrier_op(Code code, const Instruction& instruction, const ptx::Barrier& at,
                                       RoutineWriter& writer) {
  const ptx::Operand* address = instruction.operand(at.operand);
  return {{.code = code, .space = at.space == ptx::StateSpace::Shared ? Space::Shared : Space::Generic},
          {address != nullptr ? writer.generic_address(*address, at.space) : writer.constant(Width::Wide, 0)}};
}

void add_signal(const Instruction& instruction, const ptx::Barrier& at, SignalMode mode, DraftOperand number,
                std::uint32_t site, RoutineWriter& writer) {
  auto [op, address] = barrier_op(Code::Signal, instruction, at, writer);
  op.operands.mode = std::bit_cast<std::uint32_t>(mode);
  op.site = site;
  std::vector operands{address, number};
  if (mode.deed == Deed::Arrive || mode.deed == Deed::ArriveExpecting)
    operands.push_back(writer.result(*instruction.result(), kDoubleWord));
  writer.add_part(op, std::move(operands));
}

Awaited awaited_by(const Instruction& instruction, BarrierKind kind) {
  switch (kind) {
    case BarrierKind::InMemory:
      return instruction.has(Modifier::Parity) ? Awaited::Parity : Awaited::State;
    case BarrierKind::Cluster:
      return Awaited::Cluster;
    case BarrierKind::Copies:
      return Awaited::Copies;
    case BarrierKind::BulkCopies:
      return Awaited::BulkCopies;
    case BarrierKind::Products:
      return Awaited::Products;
    case BarrierKind::Block:
      break;
  }
  refuse(instruction);
}

void add_wait(const Instruction& instruction, const ptx::Wait& wait, std::uint32_t site, RoutineWriter& writer) {
  const Awaited awaited = awaited_by(instruction, wait.at.kind);
  auto [op, address] = barrier_op(Code::Await, instruction, wait.at, writer);
  op.operands.mode = static_cast<std::uint32_t>(awaited);
  op.site = site;
  const ptx::Operand* until = instruction.operand(wait.until);
  std::vector operands{address,
                       awaited == Awaited::State ? writer.input(*until, kDoubleWord) : number_or(0, until, writer)};
  if (wait.only_tries) operands.push_back(writer.result(*instruction.result(), kPredicate));
  writer.add_part(op, std::move(operands));
}

void decode_memory_arrival(const Instruction& instruction, const ptx::Arrive& arrive, RoutineWriter& writer) {
  const auto add = [&](Deed deed, DraftOperand number) {
    add_signal(instruction, arrive.at, {deed, instruction.has(Modifier::ArriveDrop)}, number, writer.site(0), writer);
  };
  if (arrive.when == ptx::Arrive::When::AfterCopies)
    return add(instruction.has(Modifier::Noinc) ? Deed::ArriveWithCopies : Deed::AttachCopies,
               number_or(1, nullptr, writer));
  const auto* upkeep = instruction.effect<ptx::BarrierUpkeep>();
  if (upkeep != nullptr && upkeep->kind == ptx::BarrierUpkeep::Kind::ExpectBytes)
    return add(Deed::ArriveExpecting, number_or(0, instruction.operand(upkeep->count), writer));
  add(Deed::Arrive, number_or(1, instruction.operand(arrive.count), writer));
}

}  // namespace

void decode_completion(const Instruction& instruction, std::uint32_t bytes, RoutineWriter& writer) {
  add_signal(instruction, instruction.effect<ptx::Arrive>()->at, {Deed::CompleteBytes},
             number_or(bytes, nullptr, writer), writer.site(1), writer);
}

void add_ops(const Instruction& instruction, const ptx::Arrive& arrive, RoutineWriter& writer) {
  if (arrive.at.kind == BarrierKind::Block) return decode_block_barrier(instruction, arrive, writer);
  require_known_words(instruction);
  if (arrive.at.kind == BarrierKind::InMemory) return decode_memory_arrival(instruction, arrive, writer);
  const Deed deed = arrive.at.kind == BarrierKind::Cluster  ? Deed::ArriveInCluster
                    : arrive.at.kind == BarrierKind::Copies ? Deed::CommitCopies
                                                            : Deed::CommitOthers;
  add_signal(instruction, arrive.at, {deed}, number_or(1, nullptr, writer), writer.site(0), writer);
  if (const auto* wait = instruction.effect<ptx::Wait>()) add_wait(instruction, *wait, writer.site(1), writer);
}

void add_ops(const Instruction& instruction, const ptx::Wait& wait, RoutineWriter& writer) {
  require_known_words(instruction);
  add_wait(instruction, wait, writer.site(0), writer);
}

void add_ops(const Instruction& instruction, const ptx::BarrierUpkeep& upkeep, RoutineWriter& writer) {
  using Kind = ptx::BarrierUpkeep::Kind;
  require_known_words(instruction);
  const auto add = [&](Deed deed) {
    add_signal(instruction, upkeep.at, {deed}, number_or(0, instruction.operand(upkeep.count), writer), writer.site(0),
               writer);
  };
  switch (upkeep.kind) {
    case Kind::Initialise:
      return add(Deed::Initialise);
    case Kind::Invalidate:
      return add(Deed::Invalidate);
    case Kind::ExpectBytes:
      return add(Deed::ExpectBytes);
    case Kind::CompleteBytes:
      return add(Deed::CompleteBytes);
    case Kind::CountPending: {
      // That is the lower half of an ArrivalState.
      const DraftOperand state = writer.input(instruction.operands[1], kDoubleWord);
      return writer.add("cvt.u32.u64", {writer.result(instruction.operands[0], kWord), state});
    }
    case Kind::LeaveForGood:
      refuse(instruction);
  }
}

}  // namespace wg::engine::cpu
