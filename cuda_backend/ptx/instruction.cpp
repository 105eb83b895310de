#include "cuda_backend/ptx/instruction.h"

#include <charconv>

namespace wg::ptx {
namespace {

std::optional<std::int64_t> decimal(std::string_view digits) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

void append_names(const Operand& operand, std::vector<std::string_view>& names) {
  if (!operand.name.empty()) names.push_back(operand.name);
  for (const Operand& part : operand.parts) append_names(part, names);
}

}  // namespace

std::optional<std::int64_t> Operand::number() const { return decimal(text); }

std::optional<std::int64_t> Operand::constant_offset() const {
  const std::string_view digits = offset.substr(std::min(offset.find_first_not_of("+ "), offset.size()));
  return digits.empty() ? 0 : decimal(digits);
}

bool Operand::mentions(std::string_view other_name) const {
  return name == other_name ||
         std::ranges::any_of(parts, [&](const Operand& part) { return part.mentions(other_name); });
}

std::vector<std::string_view> Operand::names() const {
  std::vector<std::string_view> found;
  append_names(*this, found);
  return found;
}

std::string Instruction::opcode() const {
  std::string joined;
  for (const std::string_view word : words) joined.append(joined.empty() ? "" : ".").append(word);
  return joined;
}

const LaneAccess* Instruction::access() const {
  const auto* first = std::get_if<LaneAccess>(&effects.front());
  return first != nullptr && first->done == LaneAccess::Done::AtOnce ? first : nullptr;
}

const LaneAccess* Instruction::access(LaneAccess::Kind kind) const {
  const LaneAccess* found = access();
  return found != nullptr && found->kind == kind ? found : nullptr;
}

const Operand* Instruction::address() const {
  const auto found = std::ranges::find(operands, Operand::Kind::Address, &Operand::kind);
  return found == operands.end() ? nullptr : &*found;
}

const Operand* Instruction::result() const {
  const auto found = std::ranges::find_if(operands, &Operand::is_written);
  return found == operands.end() ? nullptr : &*found;
}

std::vector<std::string_view> Instruction::names_written() const {
  const Operand* written = result();
  return written != nullptr ? written->names() : std::vector<std::string_view>();
}

std::vector<std::string_view> Instruction::names_read() const {
  std::vector<std::string_view> found;
  for (const Operand& each : operands) {
    if (each.is_read()) append_names(each, found);
  }
  return found;
}

}  // namespace wg::ptx
