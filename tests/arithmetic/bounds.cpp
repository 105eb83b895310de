#include "tests/arithmetic/bounds.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cuda_backend/cpu/arithmetic/float_format.h"

namespace wg::test {
namespace {

using namespace engine;

using cpu::DataType;

/// The value of the last bit, in a number of that size.
double ulp(cpu::FloatFormat format, double value) {
  return std::ldexp(
      1.0, std::max(value == 0 ? -format.bias() : std::ilogb(value), 1 - format.bias()) - format.fraction_bits);
}

double allowed_error(const Form& form, double input, double result) {
  const DataType type = form.results.front().type;
  const cpu::FloatFormat format = cpu::format_of(type);
  const auto is = [&](std::string_view mnemonic) { return form.text.starts_with(mnemonic); };
  const auto relative = [&](double power) { return std::abs(result) * std::exp2(power) + ulp(format, result) / 2; };
  const auto absolute = [&](double power) { return std::exp2(power) + ulp(format, result) / 2; };
  const auto ulps = [&](double count) { return count * ulp(format, result); };

  // The manual gives no figure for f64. With `.ftz`, the result has only its upper 32 bits.
  if (type == DataType::F64) return form.text.find(".ftz") != std::string::npos ? ulps(0x1p32) : ulps(1);
  if (type != DataType::F32) {
    const bool is_f16 = format.fraction_bits == cpu::kF16.fraction_bits;
    // No relative bound can hold for a subnormal result, and the GPU's do not keep it.
    if (is("ex2.")) return std::max(relative(is_f16 ? -9.9 : -7), ulps(1));
    return absolute(is_f16 ? -10.987 : -8);
  }
  if (is("div.") || is("ex2.")) return ulps(2);
  if (is("rcp.")) return ulps(1);
  if (is("sqrt.")) return relative(-23);
  if (is("rsqrt.")) return relative(-22.9);
  if (is("tanh.")) return relative(-11);
  if (is("lg2.")) return input > 0.5 && input < 2 ? absolute(-22) : relative(-22);
  // Sines and cosines have no bound beyond 100π, but for their range.
  if (std::abs(input) <= 2 * std::numbers::pi) return absolute(-20.5);
  return std::abs(input) <= 100 * std::numbers::pi ? absolute(-14.7) : 2;
}

bool is_part_near_enough(const Form& form, std::uint64_t input, std::uint64_t ours, std::uint64_t measured) {
  if (ours == measured) return true;
  const cpu::FloatFormat format = cpu::format_of(form.results.front().type);
  const double a = format.value_of(ours);
  const double b = format.value_of(measured);
  // NaNs, infinities and the sign of a zero must be the same.
  if (!std::isfinite(a) || !std::isfinite(b) || a == b) return false;
  return std::abs(a - b) <= allowed_error(form, format.value_of(input), std::max(std::abs(a), std::abs(b)));
}

}  // namespace

bool is_approximate(const Form& form) {
  return form.text.find(".approx") != std::string::npos || form.text.starts_with("div.full");
}

bool is_near_enough(const Form& form, const Values& inputs, std::uint64_t ours, std::uint64_t measured) {
  if (!is_pair(form.results.front().type)) return is_part_near_enough(form, inputs[0], ours, measured);
  return is_part_near_enough(form, inputs[0], ours & 0xffff, measured & 0xffff) &&
         is_part_near_enough(form, inputs[0] >> 16, ours >> 16, measured >> 16);
}

}  // namespace wg::test
