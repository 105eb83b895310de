#include "cuda_backend/cpu/arithmetic/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace wg::engine::cpu {
namespace {

/// A finite magnitude, as significand × 2^exponent.
struct Parts {
  std::uint64_t significand = 0;
  int exponent = 0;
};

Parts parts_of(FloatFormat format, std::uint64_t bits) {
  const auto biased = static_cast<int>((bits & format.infinity()) >> format.fraction_bits);
  const std::uint64_t fraction = bits & (format.smallest_normal() - 1);
  return {biased == 0 ? fraction : fraction | format.smallest_normal(),
          std::max(biased, 1) - format.bias() - format.fraction_bits};
}

/// `rest` is what was cut off, as a fraction of 2^64.
bool rounds_away(Rounding rounding, bool is_negative, bool is_odd, std::uint64_t rest) {
  constexpr std::uint64_t kHalf = std::uint64_t{1} << 63;
  switch (rounding) {
    case Rounding::NearestEven:
      return rest > kHalf || (rest == kHalf && is_odd);
    case Rounding::NearestAway:
      return rest >= kHalf;
    case Rounding::Down:
      return rest != 0 && is_negative;
    case Rounding::Up:
      return rest != 0 && !is_negative;
    case Rounding::Zero:
      break;
  }
  return false;
}

}  // namespace

double FloatFormat::value_of(std::uint64_t bits) const {
  if (fraction_bits == kF64.fraction_bits) return std::bit_cast<double>(bits);
  const std::uint64_t magnitude_bits = bits & (sign() - 1);
  double magnitude = std::numeric_limits<double>::quiet_NaN();
  if (magnitude_bits == infinity()) {
    magnitude = std::numeric_limits<double>::infinity();
  } else if (magnitude_bits < infinity()) {
    const auto [significand, exponent] = parts_of(*this, bits);
    const auto scale = std::bit_cast<double>(static_cast<std::uint64_t>(exponent + kF64.bias()) << kF64.fraction_bits);
    magnitude = static_cast<std::int32_t>(significand) * scale;
  }
  return (bits & sign()) != 0 ? -magnitude : magnitude;
}

std::uint64_t FloatFormat::round(double value, Rounding rounding) const {
  if (std::isnan(value)) return nan();
  if (std::isinf(value)) return value < 0 ? sign() | infinity() : infinity();
  const auto [significand, exponent] = parts_of(kF64, std::bit_cast<std::uint64_t>(value));
  return round(std::signbit(value), significand, exponent, rounding);
}

std::uint64_t FloatFormat::round(bool is_negative, std::uint64_t significand, int exponent, Rounding rounding) const {
  const std::uint64_t sign_bit = is_negative ? sign() : 0;
  if (significand == 0) return sign_bit;
  const int biased = std::max(exponent + static_cast<int>(std::bit_width(significand)) - 1 + bias(), 1);
  const int cut = biased - bias() - fraction_bits - exponent;
  std::uint64_t kept = 0;
  std::uint64_t rest = 0;
  if (cut <= 0) {
    kept = significand << -cut;
  } else if (cut < 64) {
    kept = significand >> cut;
    rest = significand << (64 - cut);
  } else {
    rest = cut == 64 ? significand : 1;
  }
  // The leading one of a normal number adds the last 1 to the exponent.
  std::uint64_t bits = (static_cast<std::uint64_t>(biased - 1) << fraction_bits) + kept;
  if (bits >= infinity()) {
    bits = infinity() - 1;
    rest = ~std::uint64_t{0};
  }
  return sign_bit | (bits + (rounds_away(rounding, is_negative, (bits & 1) != 0, rest) ? 1 : 0));
}

}  // namespace wg::engine::cpu
