// The instructions that only compute: registers in, registers out, each lane by itself.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/trace/values.h"
#include "cuda_backend/ptx/module.h"

namespace wg::engine::cpu {

/// A warp's registers lie in one block of memory, each aligned to this.
///
/// - A predicate is one LaneMask.
/// - A value of 8 bytes is 32 words of 64 bits, lane 0 first.
/// - Any narrower value is 32 words of 32 bits. Readers ignore the bits above the type's own. Writers fill them with
///   the sign for a signed type, and with zeros for any other.
inline constexpr std::size_t kRegisterAlignment = 64;

struct Operands {
  /// Where each of Operation::uses lies, in bytes from the warp's first register. Any two may be the same.
  std::array<std::uint32_t, 9> offsets{};
  /// Operation::mode.
  std::uint32_t mode = 0;
};

/// Changes only the `active` lanes of its results, which is never none. The other lanes of its inputs hold any bits.
/// The floating-point environment is the default one, before and after.
using Compute = void (*)(std::byte* registers, const Operands& operands, LaneMask active);

struct OperandUse {
  /// Within the instruction, and never a Group. Null for the carry flag, which is a predicate. The caller sees to
  /// constants, special registers, variables' addresses, `!p`, `_`, and registers that are wider than the type.
  const ptx::Operand* operand = nullptr;
  /// Decides the layout, and how a constant is read.
  ptx::Type type;
  bool is_result = false;
};

struct Operation {
  Compute compute = nullptr;
  /// Whatever `compute` needs to know of the modifiers.
  std::uint32_t mode = 0;
  std::vector<OperandUse> uses;
};

/// Empty unless the instruction, with every one of its modifiers, is a supported form. Its guard is the caller's.
[[nodiscard]] std::optional<Operation> find_operation(const ptx::Instruction& instruction);

/// What one lane's `atom` or `red` leaves in memory. Values are zero-extended; `c` is that of a compare-and-swap.
/// `in_shared` says which memory the lane reached, on which the treatment of subnormal floats depends.
using AtomicUpdate = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c, bool in_shared);

/// Null unless its operation and type are supported. Its space, scope and ordering are the caller's.
[[nodiscard]] AtomicUpdate find_atomic(const ptx::Instruction& instruction);

}  // namespace wg::engine::cpu
