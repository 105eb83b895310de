// What the decoders of each family of instructions work with. Only decode.cpp calls them.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "cuda_backend/ptx/instruction.h"

namespace wg::ptx {

/// An instruction whose form and data are known. A decoder that adds no effect leaves it Unknown.
class Decoding {
 public:
  explicit Decoding(Instruction& instruction) : instruction_(&instruction) {}

  [[nodiscard]] const Instruction& instruction() const { return *instruction_; }
  [[nodiscard]] const Opcode& form() const { return instruction_->form; }
  [[nodiscard]] bool has(Modifier modifier) const { return instruction_->has(modifier); }
  [[nodiscard]] OperandIndex operand_count() const { return static_cast<OperandIndex>(instruction_->operands.size()); }

  /// Gives the operands their roles, a letter each: `r` is read, `w` written, `u` both, `a` an address and `l` a label.
  /// Any further operands are addresses or read. False if there are too few, or brackets are not just where `a` is.
  [[nodiscard]] bool takes(std::string_view roles);
  /// That index, if there is such an operand.
  [[nodiscard]] std::optional<OperandIndex> optional_operand(OperandIndex index) const {
    return index < operand_count() ? std::optional(index) : std::nullopt;
  }
  /// That operand, in the space that the opcode names.
  [[nodiscard]] Place place(OperandIndex address) const { return {instruction_->space(), address}; }

  void add(Effect effect) { instruction_->effects.push_back(std::move(effect)); }

 private:
  Instruction* instruction_;
};

// In memory_effects.cpp.
void decode_load(Decoding& it);
void decode_store(Decoding& it);
void decode_atomic(Decoding& it, bool has_result);
void decode_copy(Decoding& it);
void decode_texel(Decoding& it, std::string_view roles, Texel::Kind kind);

// In sync_effects.cpp.
void decode_barrier(Decoding& it);
void decode_barrier_in_memory(Decoding& it);
/// Closes a group of unfinished work, or waits for some. False if the instruction does neither.
bool decode_group(Decoding& it, Barrier::Kind groups);
void decode_collective(Decoding& it, std::string_view roles, Collective::Kind kind);

// In matrix_effects.cpp.
void decode_matrix(Decoding& it, std::string_view roles, Matrix::Kind kind, Matrix::Unit unit = Matrix::Unit::Warp);
void decode_tile_matrix(Decoding& it);
void decode_warpgroup_matrix(Decoding& it);
void decode_tensor_memory(Decoding& it);

}  // namespace wg::ptx
