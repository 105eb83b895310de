#include "core/source/expression.h"

#include <algorithm>

#include "core/source/expression_reader.h"

namespace wg {
namespace {

constexpr std::size_t kMaxExpressionWords = 64;

struct WrittenNumber {
  std::int64_t value = 0;
  IntegerType type;
  /// Whether a compiler comes to the same value, since no step has left the range of its type.
  bool is_exact = true;
};

std::optional<WrittenNumber> written_literal(const Expression& literal) {
  const NumberType type = literal.number.type();
  if (type.is_float() || type.bytes < 4 || literal.number.whole() < 0) return std::nullopt;
  return WrittenNumber{literal.number.whole(),
                       {static_cast<int>(8 * type.bytes), type.kind == NumberType::Kind::Unsigned}};
}

std::optional<std::int64_t> combine(std::int64_t left, Operator operation, std::int64_t right) {
  std::int64_t result = 0;
  bool fails = true;
  if (operation == Operator::Divide) return right > 0 ? std::optional(left / right) : std::nullopt;
  if (operation == Operator::Add) fails = __builtin_add_overflow(left, right, &result);
  if (operation == Operator::Subtract) fails = __builtin_sub_overflow(left, right, &result);
  if (operation == Operator::Multiply) fails = __builtin_mul_overflow(left, right, &result);
  if (operation == Operator::ShiftLeft && right >= 0 && right <= 62)
    fails = __builtin_mul_overflow(left, std::int64_t{1} << right, &result);
  return fails ? std::nullopt : std::optional(result);
}

std::optional<WrittenNumber> written_number(const Expression& expression) {
  if (expression.kind == Expression::Kind::Literal) return written_literal(expression);
  const bool negates = expression.operation == Operator::Negate;
  if (expression.kind != Expression::Kind::Binary && !negates) return std::nullopt;
  const Operator operation = negates ? Operator::Subtract : expression.operation;
  const std::optional<WrittenNumber> left = negates ? WrittenNumber{} : written_number(expression.operands.front());
  const std::optional<WrittenNumber> right = written_number(expression.operands.back());
  const std::optional<std::int64_t> value =
      left && right ? combine(left->value, operation, right->value) : std::nullopt;
  if (!value) return std::nullopt;
  const IntegerType type = operation == Operator::ShiftLeft ? left->type : std::max(left->type, right->type);
  const bool fits = type.holds(left->value) && type.holds(right->value) && type.holds(*value);
  return WrittenNumber{*value, type, left->is_exact && right->is_exact && fits};
}

std::optional<WrittenNumber> number_of(Words words) {
  const std::optional<Expression> read =
      words.size() <= kMaxExpressionWords ? expression_of(tokens_of(words)) : std::nullopt;
  return read ? written_number(*read) : std::nullopt;
}

}  // namespace

bool IntegerType::holds(std::int64_t value) const {
  if (is_unsigned) return value >= 0 && (bits == 64 || value >> bits == 0);
  return (value < 0 ? ~value : value) >> (bits - 1) == 0;
}

std::optional<std::int64_t> evaluate(Words words) {
  const std::optional<WrittenNumber> number = number_of(words);
  return number ? std::optional(number->value) : std::nullopt;
}

std::optional<std::int64_t> evaluate_as_compiled(Words words) {
  const std::optional<WrittenNumber> number = number_of(words);
  return number && number->is_exact ? std::optional(number->value) : std::nullopt;
}

}  // namespace wg
