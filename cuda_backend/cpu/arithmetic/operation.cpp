#include "cuda_backend/cpu/arithmetic/operation.h"

#include <algorithm>
#include <bit>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/mode.h"

namespace wg::engine::cpu {
namespace {

ptx::Type type_of(char letter, Mode mode) {
  const ptx::Type first = register_type(mode.type);
  switch (letter) {
    case 'T':
      return first;
    case 'S':
      return register_type(mode.source);
    case 'W':
      return {first.kind, first.bytes * 2};
    case 'H':
      return {first.kind, first.bytes / 2};
    case 'Q':
      return {first.kind, first.bytes / 4};
    case 'u':
      return register_type(DataType::U32);
    case 's':
      return register_type(DataType::S32);
    default:
      return register_type(DataType::Pred);
  }
}

/// `(1)` and `{a}` are groups only to the parser.
const ptx::Operand* unwrapped(const ptx::Operand* operand) {
  while (operand->kind == ptx::Operand::Kind::Group && operand->parts.size() == 1) operand = &operand->parts.front();
  return operand;
}

/// Empty unless the operands have the shape of the Family::signature.
std::optional<std::vector<OperandUse>> bind_operands(std::string_view signature, std::span<const ptx::Operand> operands,
                                                     Mode mode) {
  std::vector<OperandUse> uses;
  bool is_result = true;
  for (std::size_t at = 0; at < signature.size(); ++at) {
    if (signature[at] == '=') {
      is_result = false;
      continue;
    }
    if (signature[at] == 'c') {
      uses.push_back({nullptr, type_of('c', mode), is_result});
      continue;
    }
    if (operands.empty()) return std::nullopt;
    std::span<const ptx::Operand> parts = operands.first(1);
    std::string_view letters = signature.substr(at, 1);
    if (letters == "{") {
      parts = operands.front().parts;
      letters = signature.substr(at + 1, signature.find('}', at) - at - 1);
      at += letters.size() + 1;
    }
    if (parts.size() != letters.size()) return std::nullopt;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const ptx::Operand* part = unwrapped(&parts[i]);
      if (part->kind == ptx::Operand::Kind::Group || part->kind == ptx::Operand::Kind::Address) return std::nullopt;
      uses.push_back({part, type_of(letters[i], mode), is_result});
    }
    operands = operands.subspan(1);
  }
  return operands.empty() ? std::optional(std::move(uses)) : std::nullopt;
}

/// A video instruction can have modifiers on its operands too, as in `a.b0`.
bool selects_parts(const ptx::Instruction& instruction) {
  return instruction.words.front().starts_with('v') &&
         std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
           return operand.text.find('.') != std::string_view::npos;
         });
}

bool is_space_scope_or_ordering(std::string_view word) {
  using enum Modifier;
  const Modifier modifier = modifier_named(word);
  return ptx::space_named(modifier) ||
         Modifiers{Relaxed, Acquire, Release, AcqRel, Cta, Cluster, Gpu, Sys}.has(modifier);
}

}  // namespace

std::optional<Operation> find_operation(const ptx::Instruction& instruction) {
  if (selects_parts(instruction)) return std::nullopt;
  const std::span<const std::string_view> modifiers = std::span(instruction.words).subspan(1);
  for (const std::span<const Family> families : {vector_families(), general_families()}) {
    for (const Family& family : families) {
      if (family.pattern.mnemonic != instruction.words.front() || !family.pattern.matches(modifiers)) continue;
      const Mode mode = mode_of(modifiers);
      if (auto uses = bind_operands(family.signature, instruction.operands, mode))
        return Operation{family.compute, std::bit_cast<std::uint32_t>(mode), std::move(*uses)};
    }
  }
  return std::nullopt;
}

AtomicUpdate find_atomic(const ptx::Instruction& instruction) {
  const ptx::LaneAccess* access = instruction.access(ptx::LaneAccess::Kind::Update);
  if (access == nullptr) return nullptr;
  const bool replaces =
      access->operation == AtomicOperation::Exchange || access->operation == AtomicOperation::CompareAndSwap;
  if (replaces && !access->result) return nullptr;
  std::vector<std::string_view> modifiers(instruction.words.begin() + 1, instruction.words.end());
  std::erase_if(modifiers, is_space_scope_or_ordering);
  for (const AtomicFamily& family : atomic_families()) {
    if (family.pattern.matches(modifiers)) return family.update;
  }
  return nullptr;
}

}  // namespace wg::engine::cpu
