// The decoders of each family of instructions.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "cuda_backend/cpu/decode/routine_writer.h"

namespace wg::engine::cpu {

/// Throws NotSupported, with the opcode.
[[noreturn]] void refuse(const ptx::Instruction& instruction);

/// Refuses the instruction unless it has that many operands, and each of its modifiers is a type or listed.
void require_form(const ptx::Instruction& instruction, std::size_t operands,
                  std::initializer_list<std::string_view> modifiers);

/// Those of a vector, or else the operand itself.
[[nodiscard]] inline std::span<const ptx::Operand> parts_of(const ptx::Operand& value) {
  return value.kind == ptx::Operand::Kind::Group ? value.parts : std::span(&value, 1);
}

/// Each returns false if the instruction is not of its family, and throws NotSupported if it is an unknown form of it.
bool decode_memory(const ptx::Instruction& instruction, RoutineWriter& writer);
bool decode_texture(const ptx::Instruction& instruction, RoutineWriter& writer);
bool decode_collective(const ptx::Instruction& instruction, RoutineWriter& writer);

}  // namespace wg::engine::cpu
