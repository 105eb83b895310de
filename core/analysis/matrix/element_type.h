// The kinds of number that tensor cores work with.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wg {

enum class ElementType : std::uint8_t { F16, Bf16, Tf32, F32, F64, E4m3, E5m2, S32, S8, U8, S4, U4, B1, B16 };

/// The room that one takes in a register or in memory.
[[nodiscard]] constexpr std::uint32_t bits_of(ElementType type) {
  using enum ElementType;
  if (type == F64) return 64;
  if (type == Tf32 || type == F32 || type == S32) return 32;
  if (type == F16 || type == Bf16 || type == B16) return 16;
  return type == B1 ? 1 : type == S4 || type == U4 ? 4 : 8;
}
[[nodiscard]] constexpr bool is_integer(ElementType type) { return type >= ElementType::S32; }

/// As PTX spells it.
[[nodiscard]] std::string_view name_of(ElementType type);
[[nodiscard]] std::optional<ElementType> element_type_named(std::string_view name);

/// The number that a tensor core takes the lowest bits for.
[[nodiscard]] double number_in(ElementType type, std::uint64_t bits);

}  // namespace wg
