// What a GPU does beyond IEEE 754: its NaNs, flushing and saturation.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "cuda_backend/cpu/arithmetic/float_format.h"
#include "cuda_backend/cpu/arithmetic/mode.h"
#include "cuda_backend/cpu/arithmetic/operation.h"

namespace wg::engine::cpu {

inline constexpr std::uint64_t kF64QuietBit = kF64.smallest_normal() >> 1;
/// What an invalid f64 operation gives.
inline constexpr std::uint64_t kF64Invalid = kF64.sign() | kF64.infinity() | kF64QuietBit;

[[nodiscard]] inline float flushed(Mode mode, float value) {
  if (!mode.ftz) return value;
  return std::bit_cast<float>(static_cast<std::uint32_t>(kF32.flushed(std::bit_cast<std::uint32_t>(value))));
}

/// An input of any float type.
[[nodiscard]] inline double input_value(Mode mode, FloatFormat format, std::uint64_t bits) {
  return format.value_of(mode.ftz ? format.flushed(bits) : bits);
}

/// With `.sat` and `.relu` applied.
template <class Real>
[[nodiscard]] Real clamped(Mode mode, Real value) {
  if (mode.sat) return value > 0 ? std::min<Real>(value, 1) : 0;
  return mode.relu && value <= 0 ? 0 : value;
}

[[nodiscard]] inline float f32_result(Mode mode, float value) {
  value = clamped(mode, flushed(mode, value));
  return std::isnan(value) ? std::bit_cast<float>(static_cast<std::uint32_t>(kF32.nan())) : value;
}

/// For a product or quotient, which can round up to the smallest normal number from below. `twice` is the same
/// operation at twice the size, which tells whether it underflows as FloatFormat::underflows() has it.
[[nodiscard]] inline float f32_result(Mode mode, float value, float twice) {
  const bool underflows = mode.ftz && std::abs(twice) < 2 * std::numeric_limits<float>::min();
  return f32_result(mode, underflows ? std::copysign(0.0F, value) : value);
}

[[nodiscard]] inline float f32_quotient(Mode mode, float a, float b) {
  a = flushed(mode, a);
  b = flushed(mode, b);
  return f32_result(mode, a / b, 2 * a / b);
}

/// A NaN takes the payload of the first of `inputs` that is one.
template <class... Inputs>
[[nodiscard]] double f64_result(double value, Inputs... inputs) {
  if (!std::isnan(value)) return value;
  for (const double input : {inputs...}) {
    if (std::isnan(input)) return std::bit_cast<double>(std::bit_cast<std::uint64_t>(input) | kF64QuietBit);
  }
  return std::bit_cast<double>(kF64Invalid);
}

/// Rounds to a 16-bit format.
[[nodiscard]] inline std::uint16_t half_result(Mode mode, FloatFormat format, double value) {
  const std::uint64_t bits = format.round(clamped(mode, value));
  return static_cast<std::uint16_t>(mode.ftz && format.underflows(value) ? bits & format.sign() : bits);
}

/// `min` or `max`. A NaN loses unless `.NaN` is given, and -0 is less than +0.
template <bool IsMax, class Real>
[[nodiscard]] Real extreme(Mode mode, Real a, Real b) {
  if (mode.xorsign) {
    const bool is_negative = std::signbit(a) != std::signbit(b);
    mode.xorsign = false;
    const Real magnitude = extreme<IsMax>(mode, std::abs(a), std::abs(b));
    return is_negative ? -magnitude : magnitude;
  }
  if (std::isnan(a)) return mode.keeps_nan ? a : b;
  if (std::isnan(b)) return mode.keeps_nan ? b : a;
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  return a_is_less == IsMax ? b : a;
}

/// Runs `compute` with the processor set to the Mode's rounding. Being a call through a pointer in another file, none
/// of its work can be moved out from between the two changes.
void run_rounded(Compute compute, std::byte* registers, const Operands& operands, LaneMask active);

template <Compute Function>
void rounded(std::byte* registers, const Operands& operands, LaneMask active) {
  run_rounded(Function, registers, operands, active);
}

}  // namespace wg::engine::cpu
