// Loads, stores, atomics, fences and conversions of addresses.
#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/ptx/classify.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::StateSpace;

bool has_any(const Instruction& instruction, std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](std::string_view modifier) { return instruction.has(modifier); });
}

/// The instruction without what only advises the caches.
Instruction without_hints(Instruction instruction) {
  if (instruction.has("L2::cache_hint")) instruction.operands.pop_back();
  std::erase_if(instruction.modifiers, [](std::string_view modifier) {
    constexpr std::array<std::string_view, 7> kHints{"nc", "ca", "cg", "cs", "lu", "wb", "wt"};
    return modifier.starts_with("L1::") || modifier.starts_with("L2::") || std::ranges::count(kHints, modifier) > 0;
  });
  return instruction;
}

Space space_of(const Instruction& instruction, const RoutineWriter& writer) {
  if (!instruction.space()) return Space::Generic;
  if (instruction.space() != StateSpace::Parameter) return ptx::event_space(*instruction.space());
  const ptx::Variable* base = writer.find(instruction.address()->name);
  const bool is_named = base != nullptr && base->space == StateSpace::Parameter;
  const bool is_argument = is_named ? writer.is_argument(base) : writer.function().is_kernel;
  return is_argument || instruction.has("param::entry") ? kArgumentSpace : Space::Local;
}

/// The op and its first operand.
std::pair<Op, DraftOperand> access(Code code, const Instruction& instruction, RoutineWriter& writer) {
  const Operand* address = instruction.address();
  if (address == nullptr || !instruction.type() || instruction.type()->bytes > 8) refuse(instruction);
  const Space space = space_of(instruction, writer);
  const Value base =
      address->name.empty() ? writer.constant(Width::Wide, 0) : writer.named(address->name, space == Space::Generic);
  return {
      {.code = code,
       .space = space,
       .component_bytes = static_cast<std::uint8_t>(instruction.type()->bytes),
       .components = static_cast<std::uint8_t>(instruction.vector_length()),
       .is_signed = instruction.type()->kind == ptx::Type::Kind::Signed,
       .is_wide = base.width == Width::Wide,
       .is_ordered = code == Code::Atomic || has_any(instruction, {"volatile", "relaxed", "acquire", "release", "cv"}),
       .offset = writer.offset_of(*address),
       .target = writer.program().accesses++},
      {base}};
}

std::span<const Operand> components_of(const Instruction& instruction, const Operand& value) {
  const std::span<const Operand> parts = parts_of(value);
  if (parts.size() != instruction.vector_length()) refuse(instruction);
  return parts;
}

/// A kernel's argument is the same for every thread, so it is put in a register once.
bool load_from_preset(const Instruction& instruction, RoutineWriter& writer) {
  const Operand& address = instruction.operands[1];
  const ptx::Variable* base = writer.find(address.name);
  if (instruction.space() != StateSpace::Parameter || !writer.is_argument(base) || !instruction.type()) return false;
  const ptx::Type type = *instruction.type();
  const Extent extent = writer.extent_of(*base);
  auto offset = static_cast<std::uint64_t>(writer.offset_of(address));
  if (offset > extent.bytes || extent.bytes - offset < type.bytes * instruction.vector_length()) return false;
  for (const Operand& part : components_of(instruction, instruction.operands[0])) {
    const DraftOperand result = writer.result(part, type);
    const Value argument = writer.preset(
        result.value.width, {Source::Argument, extent.offset + offset, static_cast<std::uint8_t>(type.bytes),
                             type.kind == ptx::Type::Kind::Signed});
    writer.add(type.bytes == 8 ? "mov.b64" : "mov.b32", {result, {argument}});
    offset += type.bytes;
  }
  return true;
}

void decode_transfer(const Instruction& instruction, RoutineWriter& writer) {
  require_form(instruction, 2, {"global",      "shared",  "shared::cta", "local", "const",   "param",    "param::entry",
                                "param::func", "v2",      "v4",          "v8",    "weak",    "volatile", "relaxed",
                                "acquire",     "release", "cv",          "cta",   "cluster", "gpu",      "sys"});
  const bool stores = instruction.mnemonic == "st";
  if (!stores && load_from_preset(instruction, writer)) return;
  const auto [op, base] = access(stores ? Code::Store : Code::Load, instruction, writer);
  std::vector operands{base};
  for (const Operand& part : components_of(instruction, instruction.operands[stores ? 1 : 0]))
    operands.push_back(stores ? writer.input(part, *instruction.type()) : writer.result(part, *instruction.type()));
  writer.add(op, std::move(operands));
}

void decode_atomic(const Instruction& instruction, RoutineWriter& writer) {
  const bool returns = instruction.mnemonic == "atom";
  require_form(
      instruction, (returns ? 3 : 2) + (instruction.has("cas") ? 1 : 0),
      {"global", "shared", "shared::cta", "relaxed", "acquire", "release", "acq_rel", "cta", "cluster", "gpu",  "sys",
       "noftz",  "add",    "inc",         "dec",     "min",     "max",     "and",     "or",  "xor",     "exch", "cas"});
  auto [op, base] = access(Code::Atomic, instruction, writer);
  op.update = find_atomic(instruction);
  if (op.update == nullptr) refuse(instruction);
  const ptx::Type type = *instruction.type();
  const DraftOperand b = writer.input(instruction.operands[returns ? 2 : 1], type);
  const DraftOperand c = instruction.has("cas") ? writer.input(instruction.operands.back(), type) : b;
  op.has_result = returns;
  writer.add(
      op, {base,
           returns ? writer.result(instruction.operands[0], type) : DraftOperand{writer.temporary(b.value.width), true},
           b, c});
}

struct Window {
  std::uint64_t start = 0;
  std::uint64_t bytes = kWindowBytes;
};

Window window_of(StateSpace space, const Symbols& symbols) {
  switch (space) {
    case StateSpace::Shared:
      return {kSharedWindow};
    case StateSpace::Local:
      return {kLocalWindow};
    case StateSpace::Parameter:
      return {kArgumentWindow};
    case StateSpace::Constant:
      return {symbols.constant_base, symbols.constant_bytes};
    default:
      return {};
  }
}

void decode_address_form(const Instruction& instruction, RoutineWriter& writer) {
  require_form(instruction, 2, {"to", "global", "shared", "shared::cta", "local", "const", "param", "param::entry"});
  const bool converts = instruction.mnemonic == "cvta";
  if (!instruction.space() || (converts && instruction.type().value_or(kWord).bytes != 8)) refuse(instruction);
  const DraftOperand address = writer.input(instruction.operands[1], kDoubleWord);
  const auto wide = [&](std::uint64_t bits) { return writer.constant(Width::Wide, bits); };
  const Window window = window_of(*instruction.space(), writer.symbols());
  if (converts) {
    const Value shift = wide(instruction.has("to") ? 0 - window.start : window.start);
    writer.add("add.s64", {writer.result(instruction.operands[0], kDoubleWord), address, {shift}});
    return;
  }
  const auto compare = [&](std::string_view opcode, Window with) {
    const Value offset = writer.prepare("sub.s64", Width::Wide, {address.value, wide(with.start)});
    return DraftOperand{writer.prepare(opcode, Width::Predicate, {offset, wide(with.bytes)})};
  };
  const DraftOperand result = writer.result(instruction.operands[0], kPredicate);
  if (instruction.space() != StateSpace::Global)
    return writer.add("mov.pred", {result, compare("setp.lt.u64", window)});
  // Arguments count as global memory, and constants do not.
  writer.add("and.pred", {result, compare("setp.ge.u64", {kSharedWindow, 2 * kWindowBytes}),
                          compare("setp.ge.u64", window_of(StateSpace::Constant, writer.symbols()))});
}

}  // namespace

bool decode_memory(const Instruction& instruction, RoutineWriter& writer) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic == "ld" || mnemonic == "ldu" || mnemonic == "st") {
    decode_transfer(without_hints(instruction), writer);
  } else if (mnemonic == "atom" || mnemonic == "red") {
    decode_atomic(without_hints(instruction), writer);
  } else if (mnemonic == "cvta" || mnemonic == "isspacep") {
    decode_address_form(instruction, writer);
  } else if (mnemonic == "membar" || mnemonic == "fence") {
    require_form(instruction, 0, {"sc", "acq_rel", "acquire", "release", "cta", "cluster", "gl", "gpu", "sys"});
    writer.add({.code = Code::Fence, .is_ordered = !instruction.has("cta")});
  } else {
    // These change no result: there are no caches to fill, and launches never overlap.
    return mnemonic == "prefetch" || mnemonic == "prefetchu" || mnemonic == "griddepcontrol";
  }
  return true;
}

}  // namespace wg::engine::cpu
