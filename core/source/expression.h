// Works out whole numbers that are written as C++ expressions.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "core/source/words.h"

namespace wg {

/// Of two operands' types, the greater is that of the result.
struct IntegerType {
  int bits = 32;
  bool is_unsigned = false;

  auto operator<=>(const IntegerType&) const = default;

  [[nodiscard]] bool holds(std::int64_t value) const;
};

/// Of integer literals joined by + - * / << and brackets. Empty for anything else, and on overflow.
[[nodiscard]] std::optional<std::int64_t> evaluate(Words words);

/// The same for a program's text: also empty if a step overflows or wraps in its C++ type, as `1 << 31` and `-1u` do.
[[nodiscard]] std::optional<std::int64_t> evaluate_as_compiled(Words words);

}  // namespace wg
