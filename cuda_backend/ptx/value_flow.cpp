#include "cuda_backend/ptx/value_flow.h"

#include <algorithm>
#include <utility>

namespace wg::ptx {
namespace {

constexpr std::string_view kStackPointer = "%SP";

/// The arithmetic that indices and conditions are made of. A value that goes into any other counts as used.
bool is_followed(const Instruction& instruction) {
  using enum Mnemonic;
  return !instruction.has(Modifier::Cc) && instruction.result() != nullptr &&
         instruction.is_one_of({Mov, Cvt, Cvta, Add,  Sub, Mul, Mad, Fma, Div, Rem,  Neg,  Abs, Min,  Max,  And,
                                Or,  Xor, Not,  Lop3, Shl, Shr, Shf, Bfe, Bfi, Prmt, Selp, Set, Setp, Popc, Clz});
}

bool loads_or_stores(const Instruction& instruction) {
  return instruction.access(LaneAccess::Kind::Read) != nullptr ||
         instruction.access(LaneAccess::Kind::Write) != nullptr;
}

/// Of a plain load or store at a fixed place in the stack.
std::optional<std::int64_t> stack_offset(const Instruction& instruction) {
  if (!is_plain_transfer(instruction) || instruction.access()->order == MemoryOrder::Volatile) return std::nullopt;
  const Operand& address = *instruction.address();
  return address.name == kStackPointer ? address.constant_offset() : std::nullopt;
}

std::int64_t first_exposed_offset(const Function& function) {
  std::int64_t first = INT64_MAX;
  const auto is_stack = [](const Operand& operand) { return operand.name.starts_with(kStackPointer); };
  for (const Instruction* instruction : function.instructions()) {
    const Operand* result = instruction->result();
    if (stack_offset(*instruction) || (result != nullptr && is_stack(*result)) ||
        std::ranges::none_of(instruction->operands, is_stack))
      continue;
    first = std::min(first, instruction->is(Mnemonic::Add) ? instruction->operands.back().number().value_or(0) : 0);
  }
  return first;
}

}  // namespace

ValueFlow::ValueFlow(const Module& module, const Function& function)
    : shared_places_(find_shared_places(module, function)), first_exposed_(first_exposed_offset(function)) {
  for (const Statement& statement : function.body) {
    if (std::holds_alternative<Label>(statement)) end_block();
    if (const auto* instruction = std::get_if<Instruction>(&statement)) add_instruction(*instruction);
  }
  end_block();
}

ValueId ValueFlow::cell(std::string_view variable, std::int64_t offset) {
  const auto [place, is_new] = cells_.try_emplace({variable, offset});
  return is_new ? place->second = new_value() : place->second;
}

std::vector<ValueId> ValueFlow::stack_bytes(std::int64_t offset, std::uint32_t bytes) {
  std::vector<ValueId> values(bytes);
  for (std::uint32_t byte = 0; byte < bytes; ++byte) values[byte] = cell(kStackPointer, offset + byte);
  return values;
}

std::vector<ValueId> ValueFlow::shared_bytes(SharedPlace place, std::uint32_t offset, std::uint32_t bytes) {
  std::vector<ValueId> values(place.residue ? bytes : SharedPlace::kPeriod);
  for (std::uint32_t byte = 0; byte < values.size(); ++byte)
    values[byte] = cell(place.variable, (place.residue.value_or(0) + offset + byte) % SharedPlace::kPeriod);
  return values;
}

void ValueFlow::read(const Operand& operand, Node& node) {
  for (const std::string_view name : operand.names()) {
    const auto latest = latest_.find(name);
    node.inputs.push_back(latest != latest_.end() ? latest->second : named(name));
  }
}

void ValueFlow::write(const Operand& operand, Node& node) {
  for (const std::string_view name : operand.names()) node.results.push_back(latest_[name] = new_value());
}

void ValueFlow::add_own(Node node) {
  places_.push_back(nodes().size());
  add(std::move(node));
}

template <class Cells>
void ValueFlow::add_transfer(const Instruction& instruction, Node node, Cells cells) {
  const LaneAccess& access = *instruction.access();
  const bool stores = access.kind == LaneAccess::Kind::Write;
  const Operand& value = *instruction.operand(stores ? access.value : access.result);
  const std::span<const Operand> parts = value.parts.empty() ? std::span(&value, 1) : std::span(value.parts);
  const auto each = static_cast<std::uint32_t>(access.bytes / parts.size());
  read(*instruction.address(), node);
  for (std::uint32_t i = 0; i < parts.size(); ++i) {
    Node link{.instruction = &instruction};
    (stores ? link.results : link.inputs) = cells(i * each, each);
    stores ? read(parts[i], link) : write(parts[i], link);
    if (!stores) node.results.insert(node.results.end(), link.results.begin(), link.results.end());
    add(std::move(link));
  }
  add_own(std::move(node));
}

void ValueFlow::add_instruction(const Instruction& instruction) {
  Node node{.instruction = &instruction, .only_computes = is_followed(instruction)};
  if (instruction.guard) {
    Node guard;
    read({.name = instruction.guard->predicate}, guard);
    if (!guard.inputs.empty()) node.guard = guard.inputs[0];
  }
  const bool is_understood = node.only_computes || loads_or_stores(instruction);
  // Around these, a register may hold its old value or its new one.
  const bool is_uncertain = instruction.guard || !is_understood;
  const std::optional<std::int64_t> offset = stack_offset(instruction);
  if (instruction.guard) end_block();
  if (offset && *offset >= 0 && *offset <= first_exposed_ - instruction.access()->bytes) {
    node.only_computes = true;
    add_transfer(instruction, std::move(node),
                 [&](std::uint32_t from, std::uint32_t count) { return stack_bytes(*offset + from, count); });
  } else if (const auto place = shared_places_.find(&instruction); place != shared_places_.end()) {
    add_transfer(instruction, std::move(node),
                 [&](std::uint32_t from, std::uint32_t count) { return shared_bytes(place->second, from, count); });
  } else {
    for (const Operand& operand : instruction.operands) {
      // An instruction that is not followed may leave its result as it was.
      if (operand.is_read() || (operand.is_written() && !is_understood)) read(operand, node);
    }
    if (is_uncertain) end_block();
    if (const Operand* result = instruction.result()) write(*result, node);
    add_own(std::move(node));
  }
  if (is_uncertain) end_block();
}

void ValueFlow::end_block() {
  for (const auto& [name, value] : std::exchange(latest_, {})) add({.results = {named(name)}, .inputs = {value}});
}

}  // namespace wg::ptx
