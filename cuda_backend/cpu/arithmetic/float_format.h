// Binary floating-point formats, read and rounded in software.
#pragma once

#include <cstdint>

#include "cuda_backend/cpu/arithmetic/mode.h"

namespace wg::engine::cpu {

struct FloatFormat {
  int exponent_bits = 0;
  int fraction_bits = 0;

  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr std::uint64_t sign() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  [[nodiscard]] constexpr std::uint64_t smallest_normal() const { return std::uint64_t{1} << fraction_bits; }
  [[nodiscard]] constexpr std::uint64_t infinity() const { return sign() - smallest_normal(); }
  /// The one that a GPU makes in every format but f64.
  [[nodiscard]] constexpr std::uint64_t nan() const { return sign() - 1; }

  /// With a subnormal made a zero of its sign.
  [[nodiscard]] constexpr std::uint64_t flushed(std::uint64_t bits) const {
    return (bits & infinity()) == 0 ? bits & sign() : bits;
  }

  /// Exact, but for a NaN's payload. Ignores the bits above the format's own.
  [[nodiscard]] double value_of(std::uint64_t bits) const;
  /// Any NaN becomes nan().
  [[nodiscard]] std::uint64_t round(double value, Rounding rounding = Rounding::NearestEven) const;
  /// Whether `.ftz` makes a zero of this result. A GPU first rounds it as if exponents had no lower limit.
  [[nodiscard]] bool underflows(double value, Rounding rounding = Rounding::NearestEven) const {
    return (round(2 * value, rounding) & ~sign()) < 2 * smallest_normal();
  }
  /// Of ±significand × 2^exponent.
  [[nodiscard]] std::uint64_t round(bool is_negative, std::uint64_t significand, int exponent, Rounding rounding) const;
};

inline constexpr FloatFormat kF16{5, 10};
inline constexpr FloatFormat kBf16{8, 7};
inline constexpr FloatFormat kTf32{8, 10};
inline constexpr FloatFormat kF32{8, 23};
inline constexpr FloatFormat kF64{11, 52};

/// Of a float type, or of each half of a packed one.
[[nodiscard]] constexpr FloatFormat format_of(DataType type) {
  if (type == DataType::F16 || type == DataType::F16x2) return kF16;
  if (type == DataType::Bf16 || type == DataType::Bf16x2) return kBf16;
  if (type == DataType::Tf32) return kTf32;
  return type == DataType::F32 ? kF32 : kF64;
}

}  // namespace wg::engine::cpu
