// Turns each of an instruction's effects into ops.
#pragma once

#include <cstddef>

#include "cuda_backend/cpu/decode/routine_writer.h"

namespace wg::engine::cpu {

/// Throws NotSupported, with the opcode and the feature that it belongs to.
[[noreturn]] void refuse(const ptx::Instruction& instruction);

/// Refuses the instruction unless it has that many operands, and each of its modifiers is a type or listed.
void require_form(const ptx::Instruction& instruction, std::size_t operands, const Modifiers& modifiers);

/// Each takes an instruction with its first effect, and throws NotSupported for a form that the engine does not have.
void add_ops(const ptx::Instruction& instruction, const ptx::LaneAccess& access, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::AddressChange& change, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Fence& fence, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Texel& texel, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Arrive& arrive, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Wait& wait, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Collective& collective, RoutineWriter& writer);

}  // namespace wg::engine::cpu
