// The IEEE operations on f32 and f64.
#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace floats {
namespace {

template <class T>
constexpr bool kIsF32 = std::is_same_v<T, float>;

// Where several inputs are NaNs, the order given to f64_result() is the one in which a GPU prefers them.

/// For an operation whose subnormal results are exact.
template <const auto& Function, class T, class... B>
T apply(Mode mode, T a, B... b) {
  if constexpr (kIsF32<T>) {
    return f32_result(mode, Function(flushed(mode, a), flushed(mode, b)...));
  } else {
    return f64_result(Function(a, b...), b..., a);
  }
}

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kRoot = [](auto a) { return std::sqrt(a); };
constexpr auto kNegate = [](auto a) { return -a; };
constexpr auto kAbsolute = [](auto a) { return std::abs(a); };

template <class T>
T multiply(Mode mode, T a, T b) {
  if constexpr (kIsF32<T>) {
    a = flushed(mode, a);
    b = flushed(mode, b);
    return f32_result(mode, a * b, 2 * a * b);
  } else {
    return f64_result(a * b, b, a);
  }
}

template <class T>
T multiply_add(Mode mode, T a, T b, T c) {
  if constexpr (kIsF32<T>) {
    a = flushed(mode, a);
    b = flushed(mode, b);
    c = flushed(mode, c);
    return f32_result(mode, std::fma(a, b, c), std::fma(2 * a, b, 2 * c));
  } else {
    return f64_result(std::fma(a, b, c), b, c, a);
  }
}

template <class T>
T divide(Mode mode, T a, T b) {
  if constexpr (kIsF32<T>) {
    return f32_quotient(mode, a, b);
  } else {
    return f64_result(a / b, a, b);
  }
}

template <class T>
T reciprocal(Mode mode, T a) {
  return divide<T>(mode, 1, a);
}

template <bool IsMax>
float f32_extreme(Mode mode, float a, float b) {
  return f32_result(mode, extreme<IsMax>(mode, flushed(mode, a), flushed(mode, b)));
}

template <bool IsMax>
double f64_extreme(Mode mode, double a, double b) {
  return f64_result(extreme<IsMax>(mode, a, b), b, a);
}

template <class T>
T copy_sign(Mode, T sign, T magnitude) {
  return std::copysign(magnitude, sign);
}

template <class T>
bool is_of_class(Mode mode, T a) {
  switch (std::fpclassify(a)) {
    case FP_ZERO:
      return (mode.choice & kZero) != 0;
    case FP_SUBNORMAL:
      return (mode.choice & kSubnormal) != 0;
    case FP_NORMAL:
      return (mode.choice & kNormal) != 0;
    case FP_INFINITE:
      return (mode.choice & kInfinite) != 0;
    default:
      return (mode.choice & kNan) != 0;
  }
}

/// `ftz` and `sat` are those slots, where the type has them.
template <class T>
void add_for(Families& families, std::string_view ftz, std::string_view sat, std::string_view type) {
  families.add({"add", kOptionalRounding, ftz, sat, type}, "T=TT", rounded<per_lane<apply<kAdd, T, T>>>);
  families.add({"sub", kOptionalRounding, ftz, sat, type}, "T=TT", rounded<per_lane<apply<kSubtract, T, T>>>);
  families.add({"mul", kOptionalRounding, ftz, sat, type}, "T=TT", rounded<per_lane<multiply<T>>>);
  for (const std::string_view mnemonic : {"fma", "mad"})
    families.add({mnemonic, kRounding, ftz, sat, type}, "T=TTT", rounded<per_lane<multiply_add<T>>>);
  families.add({"div", kRounding, ftz, type}, "T=TT", rounded<per_lane<divide<T>>>);
  families.add({"rcp", kRounding, ftz, type}, "T=T", rounded<per_lane<reciprocal<T>>>);
  families.add({"sqrt", kRounding, ftz, type}, "T=T", rounded<per_lane<apply<kRoot, T>>>);
  families.add({"neg", ftz, type}, "T=T", per_lane<apply<kNegate, T>>);
  families.add({"abs", ftz, type}, "T=T", per_lane<apply<kAbsolute, T>>);
  families.add({"copysign", type}, "T=TT", per_lane<copy_sign<T>>);
  families.add({"testp finite|infinite|number|notanumber|normal|subnormal", type}, "p=T", per_lane<is_of_class<T>>);
}

}  // namespace
}  // namespace floats

void add_float_arithmetic(Families& families) {
  using namespace floats;
  add_for<float>(families, "ftz?", "sat?", "f32");
  add_for<double>(families, "", "", "f64");
  for (const std::string_view signs : {"", "xorsign abs"}) {
    families.add({"min ftz? NaN?", signs, "f32"}, "T=TT", per_lane<f32_extreme<false>>);
    families.add({"max ftz? NaN?", signs, "f32"}, "T=TT", per_lane<f32_extreme<true>>);
  }
  families.add({"min f64"}, "T=TT", per_lane<f64_extreme<false>>);
  families.add({"max f64"}, "T=TT", per_lane<f64_extreme<true>>);
}

}  // namespace wg::engine::cpu
