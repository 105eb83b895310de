// Asynchronous copies: of a few bytes for each lane, in bulk, and of a tensor's box.
#include <bit>

#include "cuda_backend/cpu/arithmetic/reductions.h"
#include "cuda_backend/cpu/decode/forms.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;

/// How many of its bytes each lane of a cp.async reads. `extent` gives that, or is a predicate that is set for none.
Value bytes_read(const ptx::Operand* extent, std::uint32_t bytes, RoutineWriter& writer) {
  const Value all = writer.constant(Width::Narrow, bytes);
  if (extent == nullptr) return all;
  const ptx::Variable* variable = extent->name.empty() ? nullptr : writer.find(extent->name);
  if (variable == nullptr || variable->type.kind != ptx::Type::Kind::Predicate)
    return writer.prepare("min.u32", Width::Narrow, {writer.input(*extent, kWord).value, all});
  return writer.prepare("selp.b32", Width::Narrow,
                        {writer.constant(Width::Narrow, 0), all, writer.input(*extent, kPredicate).value});
}

BulkMode::Way way_of(const ptx::BulkCopy& copy) {
  if (copy.to->space == ptx::StateSpace::Global) return BulkMode::Way::ToGlobal;
  return copy.from->space == ptx::StateSpace::Global ? BulkMode::Way::FromGlobal : BulkMode::Way::ToOtherBlock;
}

}  // namespace

void decode_lane_copy(const Instruction& instruction, RoutineWriter& writer) {
  using enum Modifier;
  const auto& read = std::get<ptx::LaneAccess>(instruction.effects.front());
  const auto& write = std::get<ptx::LaneAccess>(instruction.effects.back());
  require_form(instruction, read.extent ? 4 : 3, {Async, Global, Shared, SharedCta});
  if (read.bytes != 4 && read.bytes != 8 && read.bytes != 16) refuse(instruction);

  const auto add_half = [&](Code code, ptx::Place place, std::uint32_t site, std::optional<Value> extent,
                            std::optional<Value> only) {
    auto [op, base] = access_op(code, instruction, place, writer);
    op.components = static_cast<std::uint8_t>(read.bytes / kWord.bytes);
    op.is_copy = true;
    op.site = site;
    std::vector operands{base};
    for (std::size_t word = 0; word < op.components; ++word)
      operands.push_back({writer.scratch(word), code == Code::Load});
    if (extent) operands.push_back({*extent});
    writer.add_part(op, std::move(operands), only);
  };
  const Value extent = bytes_read(instruction.operand(read.extent), read.bytes, writer);
  std::optional<Value> reads;
  if (read.extent) {
    const Value zero = writer.constant(Width::Narrow, 0);
    for (std::size_t word = 0; word < read.bytes / kWord.bytes; ++word)
      writer.prepare_in(writer.scratch(word), "mov.b32", {zero});
    reads = writer.prepare("setp.ne.u32", Width::Predicate, {extent, zero});
  }
  add_half(Code::Load, read.place, writer.site(0), extent, reads);
  add_half(Code::Store, write.place, writer.site(1), std::nullopt, std::nullopt);
}

void add_ops(const Instruction& instruction, const ptx::BulkCopy& copy, RoutineWriter& writer) {
  // There is no cache to fetch them into.
  if (!copy.to) return;
  if (!copy.from || !copy.is_plain_box) refuse(instruction);
  const BulkMode mode{.way = way_of(copy),
                      .axes = static_cast<std::uint8_t>(copy.tensor_axes),
                      .reduces = copy.operation.has_value(),
                      .operation = copy.operation.value_or(AtomicOperation::Add)};
  const auto [near, far] =
      mode.way == BulkMode::Way::ToGlobal ? std::pair(*copy.from, *copy.to) : std::pair(*copy.to, *copy.from);
  const auto address_of = [&](ptx::Place place) {
    return DraftOperand{writer.generic_address(instruction.operands[place.address], place.space)};
  };
  const auto* arrive = instruction.effect<ptx::Arrive>();
  if ((arrive == nullptr) != (mode.way == BulkMode::Way::ToGlobal)) refuse(instruction);
  std::vector operands{
      address_of(near), address_of(far),
      arrive != nullptr ? address_of({near.space, *arrive->at.operand}) : DraftOperand{writer.constant(Width::Wide, 0)},
      copy.multicast ? writer.input(*instruction.operand(copy.multicast), kWord)
                     : DraftOperand{writer.constant(Width::Narrow, 0)}};
  Op op{.code = Code::BulkCopy,
        .space = near.space == ptx::StateSpace::Shared ? Space::Shared : Space::Generic,
        .operands = {.mode = std::bit_cast<std::uint32_t>(mode)}};
  if (copy.bytes) {
    operands.push_back(writer.input(*instruction.operand(copy.bytes), kWord));
    if (mode.reduces) {
      op.update = find_reduction(mode.operation, mode_of(instruction.words).type);
      if (op.update == nullptr) refuse(instruction);
      op.component_bytes = static_cast<std::uint8_t>(instruction.type()->bytes);
    }
  } else {
    const std::vector<ptx::Operand>& parts = instruction.operands[far.address].parts;
    if (parts.size() != 1 || parts.front().components().size() != mode.axes) refuse(instruction);
    for (const ptx::Operand& coordinate : parts.front().components())
      operands.push_back(writer.input(coordinate, kWord));
  }
  writer.add(op, std::move(operands));
}

}  // namespace wg::engine::cpu
