// Runs one Operation on a warp's registers, as the executor would.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "cuda_backend/cpu/arithmetic/operation.h"
#include "tests/arithmetic/forms/cases.h"

namespace wg::test {

using namespace engine;

class Warp {
 public:
  /// `operation` must be that of `form`, and both must outlive this.
  Warp(const Form& form, const cpu::Operation& operation);

  /// The results of up to 32 cases, with all lanes active and a register for each operand. Throws std::logic_error if
  /// a result does not fill its word as operation.h says.
  void run(std::span<const Values> inputs, std::span<Values> results);

  /// After run(), whether the same comes out in the `active` lanes, and nothing else changes, when the results lie on
  /// top of the inputs, starting with that one. With `first_input` past the last, they lie by themselves.
  [[nodiscard]] bool repeats(LaneMask active, std::size_t first_input) const;

 private:
  using Register = std::array<std::uint64_t, kWarpSize>;
  /// The inputs, then the results.
  struct alignas(cpu::kRegisterAlignment) Registers : std::array<Register, 8> {};

  void compute(Registers& registers, LaneMask active, std::size_t first_result) const;

  const Form& form_;
  const cpu::Operation& operation_;
  Registers before_{};
  Registers after_{};
};

}  // namespace wg::test
