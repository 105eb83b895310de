#include "cuda_backend/ptx/module.h"

#include <array>
#include <charconv>
#include <utility>

namespace wg::ptx {
namespace {

/// The last modifier that `read` understands.
template <class Read>
auto last_of(const std::vector<std::string_view>& modifiers, Read read) {
  decltype(read(std::string_view())) found;
  for (const std::string_view modifier : modifiers) {
    if (const auto value = read(modifier)) found = value;
  }
  return found;
}

}  // namespace

std::optional<Type> type_named(std::string_view modifier) {
  using enum Type::Kind;
  static constexpr std::array<std::pair<std::string_view, Type>, 20> kTypes{{
      {"b8", {Bits, 1}},      {"b16", {Bits, 2}},    {"b32", {Bits, 4}},     {"b64", {Bits, 8}},
      {"b128", {Bits, 16}},   {"u8", {Unsigned, 1}}, {"u16", {Unsigned, 2}}, {"u32", {Unsigned, 4}},
      {"u64", {Unsigned, 8}}, {"s8", {Signed, 1}},   {"s16", {Signed, 2}},   {"s32", {Signed, 4}},
      {"s64", {Signed, 8}},   {"f16", {Float, 2}},   {"f32", {Float, 4}},    {"f64", {Float, 8}},
      {"bf16", {Bits, 2}},    {"f16x2", {Bits, 4}},  {"bf16x2", {Bits, 4}},  {"pred", {Predicate, 0}},
  }};
  const auto* found = std::ranges::find(kTypes, modifier, &std::pair<std::string_view, Type>::first);
  return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<StateSpace> space_named(std::string_view modifier) {
  if (modifier == "reg") return StateSpace::Register;
  if (modifier == "param" || modifier.starts_with("param::")) return StateSpace::Parameter;
  if (modifier == "global") return StateSpace::Global;
  if (modifier == "shared" || modifier == "shared::cta") return StateSpace::Shared;
  if (modifier == "local") return StateSpace::Local;
  if (modifier == "const") return StateSpace::Constant;
  if (modifier == "shared::cluster" || modifier == "tex") return StateSpace::Other;
  return std::nullopt;
}

std::optional<std::uint32_t> vector_length_named(std::string_view modifier) {
  if (modifier == "v2" || modifier == "v4" || modifier == "v8") return static_cast<std::uint32_t>(modifier[1] - '0');
  return std::nullopt;
}

std::optional<std::int64_t> Operand::constant_offset() const {
  std::string_view digits = offset;
  digits.remove_prefix(std::min(digits.find_first_not_of("+ "), digits.size()));
  if (digits.empty()) return 0;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

bool Operand::mentions(std::string_view other_name) const {
  return name == other_name ||
         std::ranges::any_of(parts, [&](const Operand& part) { return part.mentions(other_name); });
}

std::string Instruction::opcode() const {
  std::string result(mnemonic);
  for (const std::string_view modifier : modifiers) result.append(".").append(modifier);
  return result;
}

std::optional<Type> Instruction::type() const { return last_of(modifiers, type_named); }

std::optional<StateSpace> Instruction::space() const { return last_of(modifiers, space_named); }

std::uint32_t Instruction::vector_length() const { return last_of(modifiers, vector_length_named).value_or(1); }

const Operand* Instruction::address() const {
  const auto found = std::ranges::find(operands, Operand::Kind::Address, &Operand::kind);
  return found == operands.end() ? nullptr : &*found;
}

const Function* Module::function(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

const Variable* Module::variable(std::string_view name) const {
  for (const Declaration& declaration : declarations) {
    const auto found = std::ranges::find(declaration.variables, name, &Variable::name);
    if (found != declaration.variables.end()) return &*found;
  }
  return nullptr;
}

}  // namespace wg::ptx
