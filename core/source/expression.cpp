#include "core/source/expression.h"

#include <algorithm>
#include <charconv>
#include <string>

namespace wg {
namespace {

constexpr std::size_t kMaxExpressionWords = 64;

struct Number {
  std::int64_t value = 0;
  IntegerType type;
  /// Whether a compiler comes to the same value, since no step has left the range of its type.
  bool is_exact = true;
};

std::optional<Number> literal_value(std::string_view word) {
  std::string digits(word.substr(0, word.find_last_not_of("uUlL") + 1));
  const std::string_view suffix = word.substr(digits.size());
  std::erase(digits, '\'');
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  const int base = is_hex ? 16 : digits.starts_with('0') ? 8 : 10;
  std::int64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data() + (is_hex ? 2 : 0), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  const bool has_u = suffix.find_first_of("uU") != std::string_view::npos;
  const bool has_l = suffix.find_first_of("lL") != std::string_view::npos;
  const IntegerType narrow{32, has_u || (base != 10 && value > INT32_MAX)};
  return Number{value, !has_l && narrow.holds(value) ? narrow : IntegerType{64, has_u}};
}

std::optional<std::int64_t> combine(std::int64_t left, char operation, std::int64_t right) {
  std::int64_t result = 0;
  if (operation == '/') return right > 0 ? std::optional(left / right) : std::nullopt;
  if (operation == '<' && (right < 0 || right > 62)) return std::nullopt;
  const bool overflows =
      operation == '+'   ? __builtin_add_overflow(left, right, &result)
      : operation == '-' ? __builtin_sub_overflow(left, right, &result)
                         : __builtin_mul_overflow(left, operation == '<' ? std::int64_t{1} << right : right, &result);
  return overflows ? std::nullopt : std::optional(result);
}

std::optional<Number> combine(const Number& left, char operation, const Number& right) {
  const std::optional<std::int64_t> value = combine(left.value, operation, right.value);
  if (!value) return std::nullopt;
  const IntegerType type = operation == '<' ? left.type : std::max(left.type, right.type);
  const bool fits = type.holds(left.value) && type.holds(right.value) && type.holds(*value);
  return Number{*value, type, left.is_exact && right.is_exact && fits};
}

std::optional<Number> number_of(Words words) {
  if (words.empty() || words.size() > kMaxExpressionWords) return std::nullopt;
  if (words.size() == 1) return literal_value(words[0].text);
  // The last operator of those that bind least is applied last.
  for (const std::string_view operators : {"<", "+-", "*/"}) {
    int depth = 0;
    for (std::size_t i = words.size() - 1; i > 0; --i) {
      const char symbol = words[i].text.front();
      depth += symbol == ')' ? 1 : symbol == '(' ? -1 : 0;
      if (depth != 0 || operators.find(symbol) == std::string_view::npos) continue;
      if (symbol == '<' && words[i - 1].text != "<") return std::nullopt;
      const std::optional<Number> left = number_of(words.first(symbol == '<' ? i - 1 : i));
      const std::optional<Number> right = left ? number_of(words.subspan(i + 1)) : std::nullopt;
      return right ? combine(*left, symbol, *right) : std::nullopt;
    }
  }
  if (words.front().text == "(" && words.back().text == ")") return number_of(words.subspan(1, words.size() - 2));
  const std::optional<Number> negated = words[0].text == "-" ? number_of(words.subspan(1)) : std::nullopt;
  return negated ? combine(Number{}, '-', *negated) : std::nullopt;
}

}  // namespace

bool IntegerType::holds(std::int64_t value) const {
  if (is_unsigned) return value >= 0 && (bits == 64 || value >> bits == 0);
  return (value < 0 ? ~value : value) >> (bits - 1) == 0;
}

std::optional<std::int64_t> evaluate(Words words) {
  const std::optional<Number> number = number_of(words);
  return number ? std::optional(number->value) : std::nullopt;
}

std::optional<std::int64_t> evaluate_as_compiled(Words words) {
  const std::optional<Number> number = number_of(words);
  return number && number->is_exact ? std::optional(number->value) : std::nullopt;
}

}  // namespace wg
