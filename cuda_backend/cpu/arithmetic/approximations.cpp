// The approximate instructions on f32 and f64. They come out closer to the true value than a GPU's do.
#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace approximations {
namespace {

double reciprocal(double a) { return 1 / a; }
double root(double a) { return std::sqrt(a); }
double reciprocal_root(double a) { return 1 / std::sqrt(a); }
float sine(float a) { return std::sin(a); }
float cosine(float a) { return std::cos(a); }
float logarithm(float a) { return std::log2(a); }
float power_of_two(float a) { return std::exp2(a); }
double hyperbolic_tangent(double a) { return std::tanh(a); }

template <auto Function>
float on_f32(Mode mode, float a) {
  return f32_result(mode, static_cast<float>(Function(flushed(mode, a))));
}

/// A GPU multiplies by the reciprocal, which is zero for such a divisor.
float divide_fast(Mode mode, float a, float b) {
  if (std::abs(b) > 0x1p126F) return f32_result(mode, a * std::copysign(0.0F, b));
  return f32_quotient(mode, a, b);
}

/// Reads and writes only the upper 32 bits.
template <auto Function>
U64 on_upper_word(Mode, U64 a) {
  constexpr FloatFormat kUpperWord{kF64.exponent_bits, kF64.fraction_bits - 32};
  const double value = Function(std::bit_cast<double>(kUpperWord.flushed(a >> 32) << 32));
  return kUpperWord.flushed(kUpperWord.round(value)) << 32;
}

double f64_reciprocal_root(Mode, double a) { return f64_result(reciprocal_root(a), a); }

}  // namespace
}  // namespace approximations

void add_approximations(Families& families) {
  using namespace approximations;
  families.add({"div approx ftz? f32"}, "T=TT", per_lane<divide_fast>);
  families.add({"div full ftz? f32"}, "T=TT", per_lane<f32_quotient>);
  families.add({"rcp approx ftz? f32"}, "T=T", per_lane<on_f32<reciprocal>>);
  families.add({"sqrt approx ftz? f32"}, "T=T", per_lane<on_f32<root>>);
  families.add({"rsqrt approx ftz? f32"}, "T=T", per_lane<on_f32<reciprocal_root>>);
  families.add({"sin approx ftz? f32"}, "T=T", per_lane<on_f32<sine>>);
  families.add({"cos approx ftz? f32"}, "T=T", per_lane<on_f32<cosine>>);
  families.add({"lg2 approx ftz? f32"}, "T=T", per_lane<on_f32<logarithm>>);
  families.add({"ex2 approx ftz? f32"}, "T=T", per_lane<on_f32<power_of_two>>);
  families.add({"tanh approx f32"}, "T=T", per_lane<on_f32<hyperbolic_tangent>>);
  families.add({"rcp approx ftz f64"}, "T=T", per_lane<on_upper_word<reciprocal>>);
  families.add({"rsqrt approx ftz f64"}, "T=T", per_lane<on_upper_word<reciprocal_root>>);
  families.add({"rsqrt approx f64"}, "T=T", per_lane<f64_reciprocal_root>);
}

}  // namespace wg::engine::cpu
