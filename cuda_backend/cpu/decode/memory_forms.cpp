// Loads, stores, atomics, fences and conversions of addresses.
#include "core/trace/cluster_address.h"
#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/ptx/classify.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::StateSpace;

Instruction without(Instruction instruction, const Modifiers& modifiers) {
  instruction.form.modifiers.remove(modifiers);
  std::erase_if(instruction.words, [&](std::string_view word) { return modifiers.has(modifier_named(word)); });
  return instruction;
}

Space space_of(const Instruction& instruction, StateSpace space, const RoutineWriter& writer) {
  if (space == StateSpace::ClusterShared) return Space::Generic;
  if (space != StateSpace::Parameter) return ptx::event_space(space);
  const ptx::Variable* base = writer.find(instruction.address()->name);
  const bool is_named = base != nullptr && base->space == StateSpace::Parameter;
  const bool is_argument = is_named ? writer.is_argument(base) : writer.function().is_kernel;
  return is_argument || instruction.has(Modifier::ParamEntry) ? kArgumentSpace : Space::Local;
}

/// As access_op(), with the instruction's type and ordering.
std::pair<Op, DraftOperand> typed_op(Code code, const Instruction& instruction, ptx::Place place,
                                     RoutineWriter& writer) {
  if (instruction.type()->bytes > 8) refuse(instruction);
  auto [op, base] = access_op(code, instruction, place, writer);
  op.component_bytes = static_cast<std::uint8_t>(instruction.type()->bytes);
  op.components = static_cast<std::uint8_t>(instruction.vector_length());
  op.is_signed = instruction.type()->kind == ptx::Type::Kind::Signed;
  op.is_ordered =
      code == Code::Atomic || instruction.form.order() != MemoryOrder::Weak || instruction.form.is_volatile();
  return {op, base};
}

std::span<const Operand> components_of(const Instruction& instruction, const Operand& value) {
  const std::span<const Operand> parts = value.components();
  if (parts.size() != instruction.vector_length()) refuse(instruction);
  return parts;
}

/// A kernel's argument is the same for every thread, so it is put in a register once.
bool load_from_preset(const Instruction& instruction, RoutineWriter& writer) {
  const Operand& address = *instruction.address();
  const ptx::Variable* base = writer.find(address.name);
  if (instruction.space() != StateSpace::Parameter || !writer.is_argument(base)) return false;
  const ptx::Type type = *instruction.type();
  const Extent extent = writer.extent_of(*base);
  auto offset = static_cast<std::uint64_t>(writer.offset_of(address));
  if (offset > extent.bytes || extent.bytes - offset < type.bytes * instruction.vector_length()) return false;
  for (const Operand& part : components_of(instruction, *instruction.result())) {
    const DraftOperand result = writer.result(part, type);
    const Value argument = writer.preset(
        result.value.width, {Source::Argument, extent.offset + offset, static_cast<std::uint8_t>(type.bytes),
                             type.kind == ptx::Type::Kind::Signed});
    writer.add(type.bytes == 8 ? "mov.b64" : "mov.b32", {result, {argument}});
    offset += type.bytes;
  }
  return true;
}

void decode_transfer(const Instruction& instruction, const ptx::LaneAccess& effect, RoutineWriter& writer) {
  using enum Modifier;
  require_form(instruction, 2,
               {Global, Shared, SharedCta, SharedCluster, Local,   Const,   Param, ParamEntry, ParamFunc, V2,  V4,
                V8,     Weak,   Volatile,  Relaxed,       Acquire, Release, Cv,    Cta,        Cluster,   Gpu, Sys});
  const bool stores = effect.kind == ptx::LaneAccess::Kind::Write;
  if (!stores && load_from_preset(instruction, writer)) return;
  const auto [op, base] = typed_op(stores ? Code::Store : Code::Load, instruction, effect.place, writer);
  std::vector operands{base};
  for (const Operand& part : components_of(instruction, *instruction.operand(stores ? effect.value : effect.result)))
    operands.push_back(stores ? writer.input(part, *instruction.type()) : writer.result(part, *instruction.type()));
  writer.add(op, std::move(operands));
}

void decode_atomic(const Instruction& instruction, const ptx::LaneAccess& effect, RoutineWriter& writer) {
  using enum Modifier;
  require_form(instruction, *effect.value + 1,
               {Global, Shared, SharedCta, SharedCluster, Relaxed, Acquire, Release, AcqRel, Cta, Cluster, Gpu, Sys,
                Noftz,  Add,    Inc,       Dec,           Min,     Max,     And,     Or,     Xor, Exch,    Cas});
  auto [op, base] = typed_op(Code::Atomic, instruction, effect.place, writer);
  op.update = find_atomic(instruction);
  if (op.update == nullptr) refuse(instruction);
  const ptx::Type type = *instruction.type();
  const DraftOperand b = writer.input(*instruction.operand(effect.expected ? effect.expected : effect.value), type);
  const DraftOperand c = effect.expected ? writer.input(*instruction.operand(effect.value), type) : b;
  const Operand* result = instruction.operand(effect.result);
  op.has_result = result != nullptr;
  writer.add(
      op,
      {base, op.has_result ? writer.result(*result, type) : DraftOperand{writer.temporary(b.value.width), true}, b, c});
}

constexpr std::uint64_t kRankStride = ClusterAddress{.rank = 1}.bits();

struct Window {
  std::uint64_t start = 0;
  std::uint64_t bytes = kWindowBytes;
};

Window window_of(StateSpace space, const Symbols& symbols) {
  switch (space) {
    case StateSpace::Shared:
    case StateSpace::ClusterShared:
      return {kSharedWindow};
    case StateSpace::Local:
      return {kLocalWindow};
    case StateSpace::Parameter:
      return {kArgumentWindow};
    case StateSpace::Constant:
      return {symbols.constant_base, symbols.constant_bytes};
    case StateSpace::Global:
    case StateSpace::Generic:
    case StateSpace::Register:
    case StateSpace::Texture:
      break;
  }
  return {};
}

void decode_address_form(const Instruction& instruction, ptx::AddressChange::Kind kind, RoutineWriter& writer) {
  using enum Modifier;
  require_form(instruction, 2, {To, Global, Shared, SharedCta, SharedCluster, Local, Const, Param, ParamEntry});
  const bool converts = kind != ptx::AddressChange::Kind::IsInSpace;
  if (instruction.space() == StateSpace::Generic || (converts && instruction.type().value_or(kWord).bytes != 8))
    refuse(instruction);
  const DraftOperand address = writer.input(instruction.operands[1], kDoubleWord);
  const auto wide = [&](std::uint64_t bits) { return writer.constant(Width::Wide, bits); };
  const Window window = window_of(instruction.space(), writer.symbols());
  if (converts) {
    const Value shift = wide(kind == ptx::AddressChange::Kind::FromGeneric ? 0 - window.start : window.start);
    writer.add("add.s64", {writer.result(instruction.operands[0], kDoubleWord), address, {shift}});
    return;
  }
  const auto compare = [&](std::string_view opcode, Window with, Source start = Source::Constant) {
    const Value offset =
        writer.prepare("sub.s64", Width::Wide, {address.value, writer.preset(Width::Wide, {start, with.start})});
    return DraftOperand{writer.prepare(opcode, Width::Predicate, {offset, wide(with.bytes)})};
  };
  const DraftOperand result = writer.result(instruction.operands[0], kPredicate);
  if (instruction.space() == StateSpace::Shared)
    return writer.add("mov.pred", {result, compare("setp.lt.u64", {window.start, kRankStride}, Source::OwnShared)});
  if (instruction.space() != StateSpace::Global)
    return writer.add("mov.pred", {result, compare("setp.lt.u64", window)});
  // Arguments count as global memory, and constants do not.
  writer.add("and.pred", {result, compare("setp.ge.u64", {kSharedWindow, 2 * kWindowBytes}),
                          compare("setp.ge.u64", window_of(StateSpace::Constant, writer.symbols()))});
}

/// mapa and getctarank. A generic address has the rank in the same bits as a shared one.
void decode_rank_form(const Instruction& instruction, bool maps, RoutineWriter& writer) {
  require_form(instruction, maps ? 3 : 2, {Modifier::SharedCluster});
  const DraftOperand shift{writer.constant(Width::Narrow, ClusterAddress::kRankShift)};
  if (!maps) {
    const DraftOperand address = writer.input(instruction.operands[1], kWord);
    return writer.add("shr.u32", {writer.result(instruction.operands[0], kWord), address, shift});
  }
  const ptx::Type type = instruction.type().value_or(kWord);
  const DraftOperand address = writer.input(instruction.operands[1], type);
  const DraftOperand rank = writer.input(instruction.operands[2], type);
  writer.add(type.bytes == 8 ? "bfi.b64" : "bfi.b32",
             {writer.result(instruction.operands[0], type),
              rank,
              address,
              shift,
              {writer.constant(Width::Narrow, 32 - ClusterAddress::kRankShift)}});
}

void decode_access(const Instruction& instruction, const ptx::LaneAccess& access, RoutineWriter& writer) {
  access.kind == ptx::LaneAccess::Kind::Update ? decode_atomic(instruction, access, writer)
                                               : decode_transfer(instruction, access, writer);
}

/// st.async and red.async take effect at once, which is as early as they may.
void decode_counted_access(const Instruction& instruction, const ptx::LaneAccess& access, RoutineWriter& writer) {
  if (instruction.effect<ptx::Arrive>() == nullptr) refuse(instruction);
  Instruction plain = without(instruction, {Modifier::Async, Modifier::CompleteBytes});
  plain.operands.pop_back();
  ptx::LaneAccess at_once = access;
  at_once.done = ptx::LaneAccess::Done::AtOnce;
  plain.effects = {at_once};
  decode_access(plain, at_once, writer);
  decode_completion(instruction, access.bytes, writer);
}

}  // namespace

Instruction without_hints(Instruction instruction) {
  using enum Modifier;
  const Modifiers hints{Nc, Ca, Cg, Cs, Lu, Wb, Wt, CachePolicy, CacheAdvice};
  if (!instruction.form.modifiers.has_any(hints)) return instruction;
  if (instruction.has(CachePolicy)) instruction.operands.pop_back();
  return without(std::move(instruction), hints);
}

std::pair<Op, DraftOperand> access_op(Code code, const Instruction& instruction, ptx::Place place,
                                      RoutineWriter& writer) {
  const Operand& address = instruction.operands[place.address];
  const Value base = address.name.empty() ? writer.constant(Width::Wide, 0)
                                          : writer.named(address.name, place.space == StateSpace::Generic);
  const auto window = static_cast<std::int64_t>(place.space == StateSpace::ClusterShared ? kSharedWindow : 0);
  return {{.code = code,
           .space = space_of(instruction, place.space, writer),
           .component_bytes = kWord.bytes,
           .components = 1,
           .is_wide = base.width == Width::Wide,
           .offset = writer.offset_of(address) + window,
           .target = writer.program().accesses++},
          {base}};
}

void add_ops(const Instruction& instruction, const ptx::LaneAccess& access, RoutineWriter& writer) {
  switch (access.done) {
    case ptx::LaneAccess::Done::AtOnce:
      return decode_access(without_hints(instruction), access, writer);
    case ptx::LaneAccess::Done::WithCopies:
      return decode_lane_copy(without_hints(instruction), writer);
    case ptx::LaneAccess::Done::Later:
      return decode_counted_access(instruction, access, writer);
  }
}

void add_ops(const Instruction& instruction, const ptx::AddressChange& change, RoutineWriter& writer) {
  switch (change.kind) {
    case ptx::AddressChange::Kind::ToGeneric:
    case ptx::AddressChange::Kind::FromGeneric:
    case ptx::AddressChange::Kind::IsInSpace:
      return decode_address_form(instruction, change.kind, writer);
    case ptx::AddressChange::Kind::ToOtherBlock:
    case ptx::AddressChange::Kind::ToRank:
      return decode_rank_form(instruction, change.kind == ptx::AddressChange::Kind::ToOtherBlock, writer);
    case ptx::AddressChange::Kind::GrowStack:
      refuse(instruction);
  }
}

void add_ops(const Instruction& instruction, const ptx::Fence& fence, RoutineWriter& writer) {
  using enum Modifier;
  // A proxy's fence orders one way to memory with another, and here there is only one.
  const bool orders_stores = !instruction.has(Proxy) && !instruction.has(MbarrierInit);
  writer.add({.code = Code::Fence, .is_ordered = orders_stores && fence.scope != MemoryScope::Block});
}

}  // namespace wg::engine::cpu
