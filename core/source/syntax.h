// Expressions and types, as they are read from the source.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/number.h"

namespace wg {

struct TypeName {
  /// With no qualifiers, such as "unsigned int", "float4" or "T".
  std::string base;
  std::uint32_t pointers = 0;
  bool is_reference = false;
  bool is_const = false;
  /// It is in memory of its own: `__shared__`, `static` and the like.
  bool is_stored = false;
};

struct Expression {
  enum class Kind : std::uint8_t {
    /// A string, or anything else whose value cannot matter here.
    Other,
    Literal,
    Name,
    /// `operation` on one operand, or two.
    Prefix,
    Binary,
    /// `operation` is None for a plain `=`.
    Assignment,
    /// ++ and --, whose `operation` is Add or Subtract.
    StepBefore,
    StepAfter,
    Choice,
    /// The function, and then its arguments.
    Call,
    Index,
    /// `text` of the operand. `p->x` is read as `(*p).x`.
    Member,
    Cast,
    /// Of `type`.
    Size,
    /// Braces.
    List,
  };

  Kind kind = Kind::Other;
  Operator operation = Operator::None;
  std::string_view text;
  std::vector<Expression> operands;
  Number number;
  TypeName type;
  /// For a name that is declared in a function: an index into SourceProgram::declarations.
  std::optional<std::uint32_t> declaration;
  /// As it stands in the source.
  std::string_view spelled;
  /// The macro with no parameters that it is all of.
  std::string_view macro;
  /// Something in it comes from a macro that the compiler may have had another text for.
  bool is_doubtful = false;
};

}  // namespace wg
