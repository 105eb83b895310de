// Reads elements as numbers, with the type known to the compiler, for the loops of a product.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/analysis/matrix/element_type.h"

namespace wg {

/// A float of a sign, an exponent and a fraction of so many bits. With no infinity, only its largest pattern is NaN.
template <int ExponentBits, int FractionBits, bool HasInfinity>
[[nodiscard]] double small_float(std::uint64_t bits) {
  constexpr int kSizeBits = ExponentBits + FractionBits;
  constexpr std::uint64_t kLargest = (1U << kSizeBits) - 1;
  constexpr std::uint64_t kFirstSpecial = HasInfinity ? kLargest >> FractionBits << FractionBits : kLargest;
  constexpr std::uint64_t kBias = (1U << (ExponentBits - 1)) - 1;
  // The fields are put where a double has them, and a power of two makes up for its other bias.
  constexpr auto kScale = std::bit_cast<double>((2 * std::uint64_t{1023} - kBias) << 52);
  const std::uint64_t size = bits & kLargest;
  const std::uint64_t sign = bits >> kSizeBits << 63;
  if (size < kFirstSpecial) return std::bit_cast<double>(sign | size << (52 - FractionBits)) * kScale;
  if (!HasInfinity || size != kFirstSpecial) return std::numeric_limits<double>::quiet_NaN();
  return sign != 0 ? -std::numeric_limits<double>::infinity() : std::numeric_limits<double>::infinity();
}

template <ElementType Type>
[[nodiscard]] double number_as(std::uint64_t bits) {
  using enum ElementType;
  constexpr std::uint32_t kUnusedBits = 64 - bits_of(Type);
  constexpr std::uint32_t kTf32Bits = 0xFFFFE000;
  const auto word = static_cast<std::uint32_t>(bits);
  if (Type == F16) return small_float<5, 10, true>(bits);
  if (Type == E4m3) return small_float<4, 3, false>(bits);
  if (Type == E5m2) return small_float<5, 2, true>(bits);
  if (Type == Bf16) return std::bit_cast<float>(word << 16);
  if (Type == Tf32) return std::bit_cast<float>(word & kTf32Bits);
  if (Type == F32) return std::bit_cast<float>(word);
  if (Type == F64) return std::bit_cast<double>(bits);
  if (Type == S32 || Type == S8 || Type == S4)
    return static_cast<std::int32_t>(static_cast<std::int64_t>(bits << kUnusedBits) >> kUnusedBits);
  return static_cast<std::uint32_t>(bits << kUnusedBits >> kUnusedBits);
}

/// Calls `use` with the type as a std::integral_constant.
template <ElementType First = ElementType::F16, class Use>
auto with_element_type(ElementType type, Use use) {
  if constexpr (First != ElementType::B16) {
    if (type != First) return with_element_type<static_cast<ElementType>(static_cast<int>(First) + 1)>(type, use);
  }
  return use(std::integral_constant<ElementType, First>());
}

}  // namespace wg
