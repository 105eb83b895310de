// The instructions that lanes or warps execute together: barriers, shuffles, votes, matches and reductions.
#include "cuda_backend/cpu/decode/forms.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// The engine's collective for what the instruction asks, which is refused if it is not listed.
template <class Asked>
Collective chosen(const Instruction& instruction, Asked asked,
                  std::initializer_list<std::pair<Asked, Collective>> collectives) {
  for (const auto& [listed, collective] : collectives) {
    if (listed == asked) return collective;
  }
  refuse(instruction);
}

DraftOperand unused(RoutineWriter& writer, Width width) { return {writer.temporary(width), true}; }

BarrierMode barrier_mode(const ptx::Wait* wait) {
  if (wait == nullptr) return BarrierMode::Arrive;
  switch (wait->reduction) {
    case ptx::Wait::Reduction::Count:
      return BarrierMode::Count;
    case ptx::Wait::Reduction::All:
      return BarrierMode::All;
    case ptx::Wait::Reduction::Any:
      return BarrierMode::Any;
    case ptx::Wait::Reduction::None:
      break;
  }
  return BarrierMode::Sync;
}

/// The member mask is the last operand, and the results the first.
void add_collective(const Instruction& instruction, RoutineWriter& writer, Collective collective, ptx::Type result_type,
                    ptx::Type input_type) {
  const auto mode = static_cast<std::uint32_t>(collective);
  const std::vector<Operand>& operands = instruction.operands;
  const Operand& results = operands.front();
  const bool has_pair = results.parts.size() == 2;
  std::vector<DraftOperand> values{writer.input(operands.back(), kWord)};
  if (result_type == kPredicate) {
    values.insert(values.end(), {unused(writer, Width::Narrow), writer.result(results, kPredicate)});
  } else {
    values.push_back(writer.result(has_pair ? results.parts[0] : results, result_type));
    values.push_back(has_pair ? writer.result(results.parts[1], kPredicate) : unused(writer, Width::Predicate));
  }
  for (std::size_t i = 1; i + 1 < operands.size(); ++i) values.push_back(writer.input(operands[i], input_type));
  writer.add({.code = Code::Collective, .is_wide = input_type.bytes == 8, .operands = {.mode = mode}},
             std::move(values));
}

Collective reduction_of(const Instruction& instruction, std::optional<AtomicOperation> operation, ptx::Type type) {
  if (!operation || type.kind == ptx::Type::Kind::Float) refuse(instruction);
  const bool is_signed = type.kind == ptx::Type::Kind::Signed;
  return chosen(instruction, *operation,
                {{AtomicOperation::Add, Collective::Add},
                 {AtomicOperation::Min, is_signed ? Collective::MinSigned : Collective::MinUnsigned},
                 {AtomicOperation::Max, is_signed ? Collective::MaxSigned : Collective::MaxUnsigned},
                 {AtomicOperation::And, Collective::And},
                 {AtomicOperation::Or, Collective::Or},
                 {AtomicOperation::Xor, Collective::Xor}});
}

}  // namespace

void decode_block_barrier(const Instruction& instruction, const ptx::Arrive& arrive, RoutineWriter& writer) {
  using enum Modifier;
  const Operand* result = instruction.result();
  require_form(instruction, (result != nullptr ? 3 : 1) + (arrive.count ? 1 : 0),
               {Cta, Aligned, Sync, Arrive, Red, Popc, And, Or});
  const BarrierMode mode = barrier_mode(instruction.effect<ptx::Wait>());
  std::vector<DraftOperand> values{writer.input(*instruction.operand(arrive.at.operand), kWord),
                                   arrive.count ? writer.input(*instruction.operand(arrive.count), kWord)
                                                : DraftOperand{writer.constant(Width::Narrow, 0)}};
  if (result != nullptr) {
    values.push_back(writer.result(*result, mode == BarrierMode::Count ? kWord : kPredicate));
    values.push_back(writer.input(instruction.operands.back(), kPredicate));
  }
  writer.add({.code = Code::Barrier, .operands = {.mode = static_cast<std::uint32_t>(mode)}}, std::move(values));
}

void add_ops(const Instruction& instruction, const ptx::Collective& collective, RoutineWriter& writer) {
  using enum Modifier;
  using Kind = ptx::Collective::Kind;
  using Way = ptx::Collective::Mode;
  const ptx::Type type = instruction.type().value_or(kWord);
  const auto add = [&](std::initializer_list<std::pair<Way, Collective>> ways, ptx::Type result, ptx::Type input) {
    add_collective(instruction, writer, chosen(instruction, collective.mode, ways), result, input);
  };
  switch (collective.kind) {
    case Kind::Sync:
      require_form(instruction, 1, {Warp, Sync});
      return writer.add({.code = Code::Collective, .operands = {.mode = static_cast<std::uint32_t>(Collective::Sync)}},
                        {writer.input(*instruction.operand(collective.members), kWord)});
    case Kind::Elect:
      require_form(instruction, 2, {Sync});
      return add_collective(instruction, writer, Collective::Elect, kWord, kWord);
    case Kind::Shuffle:
      require_form(instruction, 5, {Sync, Up, Down, Bfly, Idx});
      return add({{Way::Up, Collective::ShuffleUp},
                  {Way::Down, Collective::ShuffleDown},
                  {Way::Butterfly, Collective::ShuffleButterfly},
                  {Way::Index, Collective::ShuffleIndex}},
                 kWord, kWord);
    case Kind::Vote:
      require_form(instruction, 3, {Sync, All, Any, Uni, Ballot});
      return add({{Way::All, Collective::VoteAll},
                  {Way::Any, Collective::VoteAny},
                  {Way::Uniform, Collective::VoteUniform},
                  {Way::Ballot, Collective::Ballot}},
                 type, kPredicate);
    case Kind::Match:
      require_form(instruction, 3, {Sync, All, Any});
      return add({{Way::All, Collective::MatchAll}, {Way::Any, Collective::MatchAny}}, kWord, type);
    case Kind::Reduce:
      require_form(instruction, 3, {Sync, Add, Min, Max, And, Or, Xor});
      return add_collective(instruction, writer, reduction_of(instruction, collective.operation, type), kWord, kWord);
    case Kind::ActiveMask:
      require_form(instruction, 1, {});
      return writer.add({.code = Code::ActiveMask}, {writer.result(*instruction.result(), kWord)});
  }
}

}  // namespace wg::engine::cpu
