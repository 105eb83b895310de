// Turns each of an instruction's effects into ops.
#pragma once

#include <cstddef>

#include "cuda_backend/cpu/decode/routine_writer.h"

namespace wg::engine::cpu {

/// Throws NotSupported, with the opcode and any feature that it belongs to.
[[noreturn]] void refuse(const ptx::Instruction& instruction);

/// Refuses the instruction unless it has that many operands, and each of its modifiers is a type or listed.
void require_form(const ptx::Instruction& instruction, std::size_t operands, const Modifiers& modifiers);

/// The instruction without what only advises the caches.
[[nodiscard]] ptx::Instruction without_hints(ptx::Instruction instruction);

/// An access of one word to an operand in brackets, and its first operand.
[[nodiscard]] std::pair<Op, DraftOperand> access_op(Code code, const ptx::Instruction& instruction, ptx::Place place,
                                                    RoutineWriter& writer);

/// These three are for what add_ops() passes on.
void decode_lane_copy(const ptx::Instruction& instruction, RoutineWriter& writer);
void decode_block_barrier(const ptx::Instruction& instruction, const ptx::Arrive& arrive, RoutineWriter& writer);
/// The second part of st.async and red.async.
void decode_completion(const ptx::Instruction& instruction, std::uint32_t bytes, RoutineWriter& writer);

/// Each takes an instruction with its first effect, and throws NotSupported for a form that the engine does not have.
void add_ops(const ptx::Instruction& instruction, const ptx::LaneAccess& access, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::AddressChange& change, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Fence& fence, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Texel& texel, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Arrive& arrive, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Wait& wait, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Collective& collective, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::BarrierUpkeep& upkeep, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::BulkCopy& copy, RoutineWriter& writer);
void add_ops(const ptx::Instruction& instruction, const ptx::Matrix& matrix, RoutineWriter& writer);

}  // namespace wg::engine::cpu
