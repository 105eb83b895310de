// A value together with the way that it is written in a working.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/explain/working/workings.h"
#include "core/source/syntax.h"

namespace wg {

/// What is known of a type.
struct DataType {
  /// Of what is left without the pointers: a number, or one of CUDA's vectors of them.
  std::optional<NumberType> number;
  bool is_vector = false;
  /// 0 if that is not known.
  std::uint32_t base_bytes = 0;
  std::uint32_t pointers = 0;

  [[nodiscard]] std::optional<NumberType> scalar() const { return pointers == 0 && !is_vector ? number : std::nullopt; }
  [[nodiscard]] std::uint32_t bytes() const { return pointers > 0 ? 8 : base_bytes; }
};

/// Something in memory.
struct Location {
  std::optional<std::uint64_t> address;
  /// None for a generic address.
  Space space = Space::None;
  const Array* array = nullptr;
  DataType type;
  /// How many [] it takes to come to something of `type`.
  std::uint32_t subscripts = 0;
  /// Such as ".at.x", while it is not known where that lies in the thing at `address`.
  std::string member;
};

/// Floats are written short, unless a comparison would then read wrongly.
enum class Digits : std::uint8_t { Few, All };

struct Term {
  std::string text;
  int binding = binding::kAtom;
  /// Neither, if its value is not known.
  std::optional<Number> number;
  std::optional<Location> target;
  /// What a reader who works `text` out comes to, with no rounding and no wrapping around.
  long double reads_as = 0;
  /// How far from `number` a compiler's float may be, since it may fuse operations.
  double slack = 0;
  bool is_rounded = false;
  /// It compares floats that have too few digits to show why it comes out as it does.
  bool misleads = false;
  bool is_constant = false;
  /// It rests on a macro that may have had another value.
  bool is_doubtful = false;
  /// If it is one element, its name.
  std::string element;
  /// If that name has rows where the source has one index: how the index comes about.
  std::string indexing;
  /// If it is nothing but elements and operators.
  std::vector<Operand> operands;
  /// Where && or || make it come out as `decided_as`: the part that does so, and its text.
  const Expression* decider = nullptr;
  std::string decider_text;
  bool decided_as = false;
};

[[nodiscard]] Term term_of(Number number, Digits digits = Digits::Few);
/// Its text, in brackets if it binds less tightly than that.
[[nodiscard]] std::string bracketed(const Term& term, int least_binding);
/// The same value, written as one number.
[[nodiscard]] Term collapsed(const Term& term, Digits digits);

/// For numbers and unknown values; not for && and ||.
[[nodiscard]] Term combined(Term left, Operator operation, Term right);
[[nodiscard]] Term combined(Operator operation, Term operand);
/// The cast is only written where it changes the value.
[[nodiscard]] Term converted(Term term, NumberType type, std::string_view type_name);
/// min, max, abs, sqrt and the like, where the arguments are known. `text` is that of the call.
[[nodiscard]] Term computed_call(std::string_view name, const std::vector<Term>& arguments, std::string text);

/// Whether `term`, assigned to something of the type of `recorded`, can have given that.
[[nodiscard]] bool comes_to(const Term& term, Number recorded);
/// What follows a name: " = 2 * 4 + 1 = 9", " ≈ 0.3333" or " = 3.5 * 3 → 10". `result` may be null.
[[nodiscard]] std::string equation_text(const Term& term, const Term* result);

/// "×" for a multiplication.
[[nodiscard]] std::string_view sign_of(Operator operation);

}  // namespace wg
