// Arithmetic on f16 and bf16, single and paired. It is done in doubles, whose rounding never shows in the result.
#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace halves {
namespace {

double add(Mode, double a, double b) { return a + b; }
double subtract(Mode, double a, double b) { return a - b; }
double multiply(Mode, double a, double b) { return a * b; }
double negate(Mode, double a) { return -a; }
double absolute(Mode, double a) { return std::abs(a); }
double power_of_two(Mode, double a) { return std::exp2(a); }
double hyperbolic_tangent(Mode, double a) { return std::tanh(a); }

/// The product is exact. An inexact sum is made odd, or it might pass for a tie when it is rounded again.
double multiply_add(Mode, double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double c_in_sum = sum - product;
  const double error = (product - (sum - c_in_sum)) + (c - c_in_sum);
  const auto bits = std::bit_cast<U64>(sum);
  if (!std::isfinite(sum) || error == 0 || (bits & 1) != 0) return sum;
  return std::bit_cast<double>((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

template <auto Function, class... Words>
U16 on_half(Mode mode, Words... words) {
  const FloatFormat format = format_of(mode.type);
  return half_result(mode, format, Function(mode, input_value(mode, format, words)...));
}

/// `f16` and `bf16` are the slots that only that format has.
template <auto Function, class... Words>
void add_for_halves(Families& families, std::string_view opcode, std::string_view f16, std::string_view bf16) {
  const std::string_view signature = std::string_view("T=TTT").substr(0, 2 + sizeof...(Words));
  constexpr Compute kSingle = per_lane<on_half<Function, Words...>>;
  constexpr Compute kPaired = per_lane<on_both_halves<on_half<Function, Words...>, Words...>>;
  families.add({opcode, f16, "f16"}, signature, kSingle);
  families.add({opcode, f16, "f16x2"}, signature, kPaired);
  families.add({opcode, bf16, "bf16"}, signature, kSingle);
  families.add({opcode, bf16, "bf16x2"}, signature, kPaired);
}

}  // namespace
}  // namespace halves

void add_half_arithmetic(Families& families) {
  using namespace halves;
  add_for_halves<add, U32, U32>(families, "add rn?", "ftz? sat?", "");
  add_for_halves<subtract, U32, U32>(families, "sub rn?", "ftz? sat?", "");
  add_for_halves<multiply, U32, U32>(families, "mul rn?", "ftz? sat?", "");
  add_for_halves<multiply_add, U32, U32, U32>(families, "fma rn", "ftz? sat|relu?", "relu?");
  add_for_halves<negate, U32>(families, "neg", "ftz?", "");
  add_for_halves<absolute, U32>(families, "abs", "ftz?", "");
  for (const std::string_view opcode : {"min NaN?", "min NaN? xorsign abs"})
    add_for_halves<extreme<false, double>, U32, U32>(families, opcode, "ftz?", "");
  for (const std::string_view opcode : {"max NaN?", "max NaN? xorsign abs"})
    add_for_halves<extreme<true, double>, U32, U32>(families, opcode, "ftz?", "");
  add_for_halves<power_of_two, U32>(families, "ex2 approx", "", "ftz");
  add_for_halves<hyperbolic_tangent, U32>(families, "tanh approx", "", "");
}

}  // namespace wg::engine::cpu
