#include "cuda_backend/cpu/arithmetic/float_rules.h"

#include <cfenv>

namespace wg::engine::cpu {

void run_rounded(Compute compute, std::byte* registers, const Operands& operands, LaneMask active) {
  const Rounding rounding = std::bit_cast<Mode>(operands.mode).rounding;
  if (rounding == Rounding::NearestEven) {
    compute(registers, operands, active);
    return;
  }
  std::fesetround(rounding == Rounding::Zero ? FE_TOWARDZERO : rounding == Rounding::Down ? FE_DOWNWARD : FE_UPWARD);
  compute(registers, operands, active);
  std::fesetround(FE_TONEAREST);
}

}  // namespace wg::engine::cpu
