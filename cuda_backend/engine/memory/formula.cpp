#include "cuda_backend/engine/memory/formula.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace wg::engine {
namespace {

/// Empty for a division by 0.
std::optional<std::int64_t> apply_term(TermKind kind, std::int64_t left, std::int64_t right) {
  // Unsigned numbers wrap around, as the kernel's do.
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  switch (kind) {
    case TermKind::Add:
      return a + b;
    case TermKind::Multiply:
      return a * b;
    case TermKind::Divide:
      return right > 0 ? std::optional(left / right) : std::nullopt;
    case TermKind::Remainder:
      return right > 0 ? std::optional(left % right) : std::nullopt;
    case TermKind::And:
      return left & right;
    case TermKind::Min:
      return std::min(left, right);
    case TermKind::Max:
      return std::max(left, right);
    case TermKind::Number:
    case TermKind::Argument:
    case TermKind::BlockDim:
    case TermKind::GridDim:
      break;
  }
  return std::nullopt;
}

/// With the sign of its last byte.
std::optional<std::int64_t> argument_number(std::span<const std::string> arguments, std::int64_t parameter,
                                            std::uint32_t offset, std::uint32_t bytes) {
  std::uint64_t bits = 0;
  if (parameter < 0 || parameter >= std::ssize(arguments) || bytes == 0 || bytes > sizeof bits ||
      std::uint64_t{offset} + bytes > arguments[parameter].size())
    return std::nullopt;
  std::memcpy(&bits, &arguments[parameter][offset], bytes);
  return static_cast<std::int64_t>(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

}  // namespace

std::optional<std::int64_t> formula_value(std::span<const Term> formula, const FormulaInputs& inputs) {
  std::vector<std::int64_t> stack;
  for (const Term& term : formula) {
    std::optional<std::int64_t> value;
    if (term.kind() == TermKind::Number) {
      value = term.value();
    } else if (term.kind() == TermKind::Argument) {
      value = argument_number(inputs.arguments, term.value(), term.offset(), term.bytes());
    } else if (term.kind() == TermKind::BlockDim || term.kind() == TermKind::GridDim) {
      const Dim3 shape = term.kind() == TermKind::BlockDim ? inputs.block : inputs.grid;
      value = term.value() == 0 ? shape.x : term.value() == 1 ? shape.y : shape.z;
    } else if (stack.size() >= 2) {
      value = apply_term(term.kind(), stack[stack.size() - 2], stack.back());
      stack.resize(stack.size() - 2);
    }
    if (!value) return std::nullopt;
    stack.push_back(*value);
  }
  return stack.size() == 1 ? std::optional(stack.front()) : std::nullopt;
}

}  // namespace wg::engine
