// The kinds of number that tensor cores work with.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wg {

enum class ElementType : std::uint8_t { F16, Bf16, Tf32, F32, F64, E4m3, E5m2, S32, S8, U8, S4, U4, B1, B16 };

/// The room that one takes in a register or in memory.
[[nodiscard]] std::uint32_t bits_of(ElementType type);
[[nodiscard]] constexpr bool is_integer(ElementType type) { return type >= ElementType::S32; }

/// As PTX spells it.
[[nodiscard]] std::string_view name_of(ElementType type);
[[nodiscard]] std::optional<ElementType> element_type_named(std::string_view name);

/// The number that a tensor core takes the lowest bits for.
[[nodiscard]] double number_in(ElementType type, std::uint64_t bits);

}  // namespace wg
