// A tensor map: the array and the box that a tensor copy works with. Device code compiles this too.
#pragma once

#include <array>
#include <cstdint>

namespace wg {

inline constexpr std::uint32_t kMaxTensorAxes = 5;

/// The first half of a CUtensorMap, which holds all of TensorMap.
using TensorMapWords = std::array<std::uint32_t, 16>;

/// Axis 0 counts fastest.
struct TensorMap {
  /// In the order of the GPU's own numbers.
  enum class Type : std::uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, Bf16, Tf32, Tf32Ftz, Unknown };

  std::uint64_t base = 0;
  Type type = Type::U8;
  std::uint32_t axes = 1;
  /// In elements.
  std::array<std::uint64_t, kMaxTensorAxes> extents{1, 1, 1, 1, 1};
  std::array<std::uint32_t, kMaxTensorAxes> box{1, 1, 1, 1, 1};
  /// Only each so many elements of the box are copied. That of axis 0 has no effect.
  std::array<std::uint32_t, kMaxTensorAxes> steps{1, 1, 1, 1, 1};
  /// In bytes, from axis 1 on.
  std::array<std::uint64_t, kMaxTensorAxes - 1> strides{};
  /// 0, 32, 64 or 128.
  std::uint32_t swizzle_bytes = 0;
  /// 0, 16 or 32.
  std::uint32_t interleave_bytes = 0;
  /// Whether elements outside the array arrive as NaN, and not as 0.
  bool fills_with_nan = false;

  [[nodiscard]] constexpr std::uint32_t element_bytes() const {
    using enum Type;
    if (type == U8) return 1;
    if (type == U16 || type == F16 || type == Bf16) return 2;
    return type == U64 || type == S64 || type == F64 ? 8 : 4;
  }

  /// How many elements of the box are copied along an axis.
  [[nodiscard]] constexpr std::uint32_t copied(std::uint32_t axis) const {
    return axis == 0 ? box[0] : (box[axis] + steps[axis] - 1) / steps[axis];
  }
  [[nodiscard]] constexpr std::uint32_t row_bytes() const { return box[0] * element_bytes(); }
  [[nodiscard]] constexpr std::uint32_t rows() const { return copied(1) * copied(2) * copied(3) * copied(4); }

  /// The layout is that of sm_90, where it was read from what the driver wrote.
  [[nodiscard]] static constexpr TensorMap of(const TensorMapWords& words) {
    const auto field = [&words](std::uint32_t word, std::uint32_t shift, std::uint32_t bits) {
      return words[word] >> shift & ((1U << bits) - 1);
    };
    TensorMap map;
    map.base = std::uint64_t{words[1]} << 32 | words[0];
    map.axes = field(2, 4, 3) < kMaxTensorAxes ? field(2, 4, 3) + 1 : kMaxTensorAxes;
    const bool rounds = field(2, 16, 1) != 0;
    const std::uint32_t type = field(2, 7, 4) + (rounds ? 4 : 0);
    map.type = type < static_cast<std::uint32_t>(Type::Unknown) ? static_cast<Type>(type) : Type::Unknown;
    map.interleave_bytes = 16 * field(2, 11, 2);
    map.swizzle_bytes = field(2, 13, 2) == 0 ? 0 : 16U << field(2, 13, 2);
    map.fills_with_nan = field(2, 15, 1) != 0;
    for (std::uint32_t axis = 0; axis < map.axes; ++axis) {
      map.extents[axis] = std::uint64_t{words[8 + axis]} + 1;
      map.steps[axis] = field(13, 3 * axis, 3) + 1;
      map.box[axis] = (axis == 0 ? field(13, 24, 8) : field(14, 8 * (axis - 1), 8)) + 1;
      if (axis > 0) map.strides[axis - 1] = (std::uint64_t{field(7, 4 * (axis - 1), 4)} << 32 | words[2 + axis]) * 16;
    }
    return map;
  }

  /// What of() reads back as this.
  [[nodiscard]] constexpr TensorMapWords words() const {
    TensorMapWords words{static_cast<std::uint32_t>(base), static_cast<std::uint32_t>(base >> 32)};
    const bool rounds = type >= Type::Tf32;
    const std::uint32_t swizzle = swizzle_bytes == 128 ? 3 : swizzle_bytes / 32;
    words[2] = (axes - 1) << 4 | (static_cast<std::uint32_t>(type) - (rounds ? 4 : 0)) << 7 |
               interleave_bytes / 16 << 11 | swizzle << 13 | (fills_with_nan ? 1U << 15 : 0) | (rounds ? 1U << 16 : 0);
    for (std::uint32_t axis = 0; axis < axes; ++axis) {
      words[8 + axis] = static_cast<std::uint32_t>(extents[axis] - 1);
      words[13] |= (steps[axis] - 1) << 3 * axis;
      words[axis == 0 ? 13 : 14] |= (box[axis] - 1) << (axis == 0 ? 24 : 8 * (axis - 1));
      if (axis == 0) continue;
      words[2 + axis] = static_cast<std::uint32_t>(strides[axis - 1] / 16);
      words[7] |= static_cast<std::uint32_t>(strides[axis - 1] / 16 >> 32) << 4 * (axis - 1);
    }
    return words;
  }
};

/// Shared memory is swizzled in pieces of this size.
inline constexpr std::uint32_t kSwizzlePieceBytes = 16;

/// Where the byte lies that would be at a shared address if there were no swizzle. Doing it twice undoes it.
[[nodiscard]] constexpr std::uint32_t swizzled(std::uint32_t address, std::uint32_t swizzle_bytes) {
  return swizzle_bytes == 0 ? address : address ^ (address >> 3 & (swizzle_bytes - kSwizzlePieceBytes));
}

}  // namespace wg
