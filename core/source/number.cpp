#include "core/source/number.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>
#include <string>

namespace wg {
namespace {

using NumberKind = NumberType::Kind;

struct OperatorTraits {
  std::string_view spelling;
  int binding;
};

/// In the order of Operator.
constexpr std::array<OperatorTraits, 25> kOperators{
    {{"", 0},   {",", 1},  {"||", 3}, {"&&", 4}, {"|", 5},   {"^", 6},   {"&", 7},  {"==", 8}, {"!=", 8},
     {"<", 9},  {">", 9},  {"<=", 9}, {">=", 9}, {"<<", 10}, {">>", 10}, {"+", 11}, {"-", 11}, {"*", 12},
     {"/", 12}, {"%", 12}, {"!", 13}, {"~", 13}, {"-", 13},  {"*", 13},  {"&", 13}}};

Operator operator_among(Operator first, Operator last, std::string_view text) {
  for (auto index = static_cast<std::size_t>(first); index <= static_cast<std::size_t>(last); ++index) {
    if (kOperators[index].spelling == text) return static_cast<Operator>(index);
  }
  return Operator::None;
}

NumberType promoted(NumberType type) { return type.bytes < 4 ? NumberType{} : type; }

std::optional<Number> character_literal(std::string_view text) {
  constexpr NumberType kCharacter{NumberKind::Signed, 1};
  constexpr std::string_view kEscapes = "0tnr\\'";
  constexpr std::string_view kMeant{"\0\t\n\r\\'", 6};
  if (text.size() == 3) return Number(kCharacter, static_cast<unsigned char>(text[1]));
  const std::size_t escape = text.size() == 4 && text[1] == '\\' ? kEscapes.find(text[2]) : std::string_view::npos;
  if (escape == std::string_view::npos) return std::nullopt;
  return Number(kCharacter, static_cast<unsigned char>(kMeant[escape]));
}

std::optional<Number> float_literal(std::string digits) {
  const bool is_single = digits.ends_with('f') || digits.ends_with('F');
  if (is_single) digits.pop_back();
  const std::optional<double> value = number_in(digits);
  return value ? std::optional(Number::real({NumberKind::Float, is_single ? 4U : 8U}, *value)) : std::nullopt;
}

std::optional<Number> integer_literal(std::string_view text, int base) {
  const std::string_view digits = text.substr(0, text.find_last_not_of("uUlL") + 1);
  const std::string_view suffix = text.substr(digits.size());
  std::uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  const bool has_u = suffix.find_first_of("uU") != std::string_view::npos;
  const bool is_narrow =
      suffix.find_first_of("lL") == std::string_view::npos && value <= (has_u || base != 10 ? UINT32_MAX : INT32_MAX);
  const bool is_unsigned = has_u || value > static_cast<std::uint64_t>(is_narrow ? INT32_MAX : INT64_MAX);
  return Number({is_unsigned ? NumberKind::Unsigned : NumberKind::Signed, is_narrow ? 4U : 8U}, value);
}

std::optional<Number> calculate_real(NumberType type, double left, Operator operation, double right) {
  switch (operation) {
    case Operator::Add:
      return Number::real(type, left + right);
    case Operator::Subtract:
      return Number::real(type, left - right);
    case Operator::Multiply:
      return Number::real(type, left * right);
    case Operator::Divide:
      return Number::real(type, left / right);
    default:
      return std::nullopt;
  }
}

std::optional<std::uint64_t> calculate_whole(NumberType type, std::int64_t left, Operator operation,
                                             std::int64_t right) {
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  const bool is_signed = type.kind == NumberKind::Signed;
  const bool overflows = is_signed && left == INT64_MIN && right == -1;
  const bool can_divide = right != 0 && !overflows;
  const bool can_shift = b < 8 * type.bytes;
  switch (operation) {
    case Operator::Add:
      return a + b;
    case Operator::Subtract:
      return a - b;
    case Operator::Multiply:
      return a * b;
    case Operator::Divide:
      return can_divide ? std::optional<std::uint64_t>(is_signed ? left / right : a / b) : std::nullopt;
    case Operator::Remainder:
      return can_divide ? std::optional<std::uint64_t>(is_signed ? left % right : a % b) : std::nullopt;
    case Operator::ShiftLeft:
      return can_shift ? std::optional(a << b) : std::nullopt;
    case Operator::ShiftRight:
      return can_shift ? std::optional<std::uint64_t>(is_signed ? left >> b : a >> b) : std::nullopt;
    case Operator::BitAnd:
      return a & b;
    case Operator::BitOr:
      return a | b;
    case Operator::BitXor:
      return a ^ b;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<double> number_in(std::string_view text) {
  // Not every standard library has from_chars for floats.
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> std::noskipws >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

std::string_view spelling_of(Operator operation) { return kOperators[static_cast<std::size_t>(operation)].spelling; }

int binding_of(Operator operation) { return kOperators[static_cast<std::size_t>(operation)].binding; }

Operator binary_operator(std::string_view text) {
  if (text == "and" || text == "or") return text == "or" ? Operator::Or : Operator::And;
  return operator_among(Operator::Comma, Operator::Remainder, text);
}

Operator prefix_operator(std::string_view text) {
  return text == "not" ? Operator::Not : operator_among(Operator::Not, Operator::AddressOf, text);
}

std::optional<NumberType> number_type(std::string_view name) {
  if (name.starts_with("std::")) name.remove_prefix(5);
  if (name == "bool") return kTruthType;
  if (name == "float" || name == "double") return NumberType{NumberKind::Float, name == "float" ? 4U : 8U};
  if (name == "size_t" || name == "uintptr_t") return NumberType{NumberKind::Unsigned, 8};
  if (name == "ptrdiff_t" || name == "intptr_t") return NumberType{NumberKind::Signed, 8};
  NumberType type;
  if (name.empty()) return std::nullopt;
  while (!name.empty()) {
    std::string_view word = name.substr(0, name.find(' '));
    name.remove_prefix(std::min(word.size() + 1, name.size()));
    if (word.starts_with('u')) {
      type.kind = NumberKind::Unsigned;
      word.remove_prefix(word == "unsigned" ? 2 : 1);
    }
    if (word == "char" || word == "int8_t") {
      type.bytes = 1;
    } else if (word == "short" || word == "int16_t") {
      type.bytes = 2;
    } else if (word == "long" || word == "longlong" || word == "int64_t") {
      type.bytes = 8;
    } else if (word != "int" && word != "signed" && word != "int32_t") {
      return std::nullopt;
    }
  }
  return type;
}

NumberType operand_type(NumberType left, Operator operation, NumberType right) {
  left = promoted(left);
  right = promoted(right);
  if (operation == Operator::ShiftLeft || operation == Operator::ShiftRight) return left;
  if (left.is_float() != right.is_float()) return left.is_float() ? left : right;
  if (left.bytes != right.bytes) return left.bytes > right.bytes ? left : right;
  return left.kind == NumberKind::Unsigned ? left : right;
}

Number::Number(NumberType type, std::uint64_t bits) : type_(type) {
  const std::uint32_t spare = 64 - 8 * std::clamp(type.bytes, 1U, 8U);
  bits_ = type.kind == NumberKind::Signed ? static_cast<std::int64_t>(bits << spare) >> spare : bits << spare >> spare;
  if (type.kind == NumberKind::Truth) bits_ = bits_ != 0 ? 1 : 0;
}

Number Number::real(NumberType type, double value) {
  return {type, type.bytes == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                : std::bit_cast<std::uint64_t>(value)};
}

std::optional<Number> Number::literal(std::string_view text) {
  if (text == "true" || text == "false") return truth(text == "true");
  if (text.starts_with('\'')) return character_literal(text);
  if (text.empty() || (text[0] != '.' && (text[0] < '0' || text[0] > '9'))) return std::nullopt;
  std::string digits(text);
  std::erase(digits, '\'');
  if (digits.starts_with("0x") || digits.starts_with("0X")) return integer_literal(digits, 16);
  if (digits.starts_with("0b") || digits.starts_with("0B")) return integer_literal(digits, 2);
  if (digits.find_first_of(".eE") != std::string::npos) return float_literal(digits);
  return integer_literal(digits, digits.starts_with('0') ? 8 : 10);
}

long double Number::value() const {
  if (type_.is_float())
    return type_.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits_)) : std::bit_cast<double>(bits_);
  return type_.kind == NumberKind::Signed ? static_cast<long double>(whole()) : static_cast<long double>(bits_);
}

std::optional<Number> Number::as(NumberType type) const {
  if (type == type_) return *this;
  if (type.kind == NumberKind::Truth) return truth(is_true());
  if (type.is_float()) return real(type, type.bytes == 4 ? static_cast<float>(value()) : static_cast<double>(value()));
  if (!type_.is_float()) return Number(type, bits_);
  const long double cut = std::trunc(value());
  if (!(std::abs(cut) < 9e18L)) return std::nullopt;
  const Number whole(type, static_cast<std::int64_t>(cut));
  return whole.value() == cut ? std::optional(whole) : std::nullopt;
}

bool compare(long double left, Operator operation, long double right) {
  switch (operation) {
    case Operator::Equal:
      return left == right;
    case Operator::Unequal:
      return left != right;
    case Operator::Less:
      return left < right;
    case Operator::Greater:
      return left > right;
    case Operator::AtMost:
      return left <= right;
    default:
      return left >= right;
  }
}

std::optional<Number> calculate(Number left, Operator operation, Number right) {
  const NumberType type = operand_type(left.type(), operation, right.type());
  const std::optional<Number> a = left.as(type);
  const std::optional<Number> b = right.as(type);
  if (!a || !b) return std::nullopt;
  if (compares(operation)) return Number::truth(compare(a->value(), operation, b->value()));
  if (type.is_float())
    return calculate_real(type, static_cast<double>(a->value()), operation, static_cast<double>(b->value()));
  const std::optional<std::uint64_t> bits = calculate_whole(type, a->whole(), operation, b->whole());
  return bits ? std::optional(Number(type, *bits)) : std::nullopt;
}

std::optional<Number> calculate(Operator operation, Number operand) {
  const NumberType type = promoted(operand.type());
  if (operation == Operator::Not) return Number::truth(!operand.is_true());
  if (operation == Operator::Complement && !type.is_float()) return Number(type, ~operand.whole());
  if (operation != Operator::Negate) return std::nullopt;
  if (type.is_float()) return Number::real(type, -static_cast<double>(operand.value()));
  return Number(type, 0 - static_cast<std::uint64_t>(operand.whole()));
}

}  // namespace wg
