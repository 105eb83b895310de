// Numbers in C++'s own types, and its operators on them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wg {

enum class Operator : std::uint8_t {
  None,
  Comma,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equal,
  Unequal,
  Less,
  Greater,
  AtMost,
  AtLeast,
  ShiftLeft,
  ShiftRight,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Not,
  Complement,
  Negate,
  Dereference,
  AddressOf,
};

/// How tightly things bind: the higher, the tighter.
namespace binding {
inline constexpr int kAssignment = 2;
inline constexpr int kSum = 11;
inline constexpr int kPrefix = 13;
inline constexpr int kAtom = 14;
}  // namespace binding

[[nodiscard]] std::string_view spelling_of(Operator operation);
[[nodiscard]] int binding_of(Operator operation);
/// None if `text` is not one.
[[nodiscard]] Operator binary_operator(std::string_view text);
[[nodiscard]] Operator prefix_operator(std::string_view text);
[[nodiscard]] constexpr bool compares(Operator operation) {
  return operation >= Operator::Equal && operation <= Operator::AtLeast;
}

struct NumberType {
  enum class Kind : std::uint8_t { Truth, Signed, Unsigned, Float };
  Kind kind = Kind::Signed;
  std::uint32_t bytes = 4;

  bool operator==(const NumberType&) const = default;

  [[nodiscard]] bool is_float() const { return kind == Kind::Float; }
};

inline constexpr NumberType kTruthType{NumberType::Kind::Truth, 1};

/// Of a name such as "unsigned long" or "uint8_t", with no qualifiers.
[[nodiscard]] std::optional<NumberType> number_type(std::string_view name);
/// The type in which C++ works out `left operation right`.
[[nodiscard]] NumberType operand_type(NumberType left, Operator operation, NumberType right);

/// Empty unless all of the text is a finite decimal number.
[[nodiscard]] std::optional<double> number_in(std::string_view text);

class Number {
 public:
  Number() = default;
  /// `bits` are as in memory.
  Number(NumberType type, std::uint64_t bits);
  [[nodiscard]] static Number truth(bool is_true) { return {kTruthType, is_true ? 1U : 0U}; }
  [[nodiscard]] static Number real(NumberType type, double value);
  /// Of a number, a character, `true` or `false`.
  [[nodiscard]] static std::optional<Number> literal(std::string_view text);

  [[nodiscard]] NumberType type() const { return type_; }
  /// Exact for every type.
  [[nodiscard]] long double value() const;
  /// Of one that is no float.
  [[nodiscard]] std::int64_t whole() const { return static_cast<std::int64_t>(bits_); }
  [[nodiscard]] bool is_true() const { return value() != 0; }
  /// Empty for a float that the type cannot hold.
  [[nodiscard]] std::optional<Number> as(NumberType type) const;

 private:
  NumberType type_;
  /// Those of a signed number are extended.
  std::uint64_t bits_ = 0;
};

/// Empty where C++ gives no result, as for a division by 0. Integers wrap around.
[[nodiscard]] std::optional<Number> calculate(Number left, Operator operation, Number right);
[[nodiscard]] std::optional<Number> calculate(Operator operation, Number operand);
/// `operation` is one that compares().
[[nodiscard]] bool compare(long double left, Operator operation, long double right);

}  // namespace wg
