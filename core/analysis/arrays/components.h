// Reads traced bits as the numbers that the source speaks of.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// The type of a scalar, or of one part of a vector.
struct Component {
  ValueType type = ValueType::Bits;
  std::uint32_t bytes = 4;  ///< From 1 to 8.
  /// For a float of two bytes.
  bool is_bfloat = false;

  /// A float or a double.
  [[nodiscard]] bool is_float() const { return type == ValueType::Float && bytes >= 4; }
  [[nodiscard]] bool is_half() const { return type == ValueType::Float && bytes == 2; }
  [[nodiscard]] std::uint64_t trimmed(std::uint64_t bits) const { return bits << (64 - 8 * bytes) >> (64 - 8 * bytes); }
  [[nodiscard]] std::int64_t as_signed(std::uint64_t bits) const {
    return static_cast<std::int64_t>(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
  }
  [[nodiscard]] double number(std::uint64_t bits) const;
};

/// The array's element type where that is known, else the instruction's. A float in an array of integers stays one.
/// `array` may be null.
[[nodiscard]] Component component_of(const Site& site, const Array* array);

[[nodiscard]] Component component_of(const Field& field);

/// The numbers in one cell of the array's Geometry, of which there is at least one. Without debug information they come
/// from the name of its type.
[[nodiscard]] std::vector<Field> fields_of(const Array& array);
/// Whether a cell is the red, green and blue bytes of a pixel, and perhaps its alpha.
[[nodiscard]] bool is_colour(const Array& array);

/// Bytes that `cell` lacks are 0.
[[nodiscard]] std::uint64_t field_bits(const Field& field, std::span<const std::uint8_t> cell);
[[nodiscard]] double field_number(const Field& field, std::span<const std::uint8_t> cell);

/// Up to 8 bytes of a traced value, from byte `first` on. Those that it lacks are 0.
[[nodiscard]] std::uint64_t bits_at(std::span<const std::uint32_t> words, std::uint32_t first, std::uint32_t bytes);

/// The bits of each component of one lane's value.
[[nodiscard]] std::vector<std::uint64_t> components_in(const Site& site, Component component,
                                                       std::span<const std::uint32_t> words);

}  // namespace wg
