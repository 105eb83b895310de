// What one PTX instruction takes of an SM, once it is machine code.
#pragma once

#include <string_view>

namespace wg {

/// The first five count machine instructions; the flops are those of one lane.
struct Work {
  double issued = 0;
  double fp32 = 0;
  double fp64 = 0;
  /// Also comparisons, minima and choices.
  double integer = 0;
  /// Reciprocals, roots, exponentials and the slower conversions.
  double special = 0;
  /// For a whole warp: the flops of halves that would keep the tensor cores as busy.
  double tensor = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;

  /// `warps` run it, with `lanes` lanes in all.
  void add(const Work& each, double warps, double lanes);
};

struct InstructionWork {
  Work work;
  /// Until its result can be used. That of a global or local load depends on the caches.
  double cycles = 0;
};

/// `opcode` is as in "fma.rn.f32". `operands` is the rest of its line.
[[nodiscard]] InstructionWork work_of(std::string_view opcode, std::string_view operands);

}  // namespace wg
