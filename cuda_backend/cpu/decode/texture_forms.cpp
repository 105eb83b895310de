// Fetches from textures, and loads and stores of surfaces.
#include <bit>

#include "cuda_backend/cpu/decode/forms.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// The operands that all three instructions start with.
std::vector<DraftOperand> place_of(const Instruction& instruction, const ptx::Texel& texel, ptx::Type coordinate_type,
                                   RoutineWriter& writer) {
  const Operand* address = instruction.address();
  // A second part would be a sampler, which CUDA C++ has no way to make.
  if (texel.axes == 0 || address->parts.size() != 1) refuse(instruction);
  const std::span<const Operand> coordinates = address->parts.front().components();
  const std::size_t first = texel.has_layers ? 1 : 0;
  const Value object = writer.named(address->name, false);
  if (coordinates.size() < first + texel.axes || object.width != Width::Wide) refuse(instruction);

  const DraftOperand zero{writer.constant(Width::Narrow, 0)};
  std::vector<DraftOperand> operands{{object}, texel.has_layers ? writer.input(coordinates.front(), kWord) : zero};
  for (std::size_t axis = 0; axis < 3; ++axis)
    operands.push_back(axis < texel.axes ? writer.input(coordinates[first + axis], coordinate_type) : zero);
  return operands;
}

void decode_fetch(const Instruction& instruction, const ptx::Texel& texel, RoutineWriter& writer) {
  using enum Modifier;
  // No texture here has mipmaps, so a level of detail or the gradients that choose one change nothing.
  require_form(instruction, instruction.form.choose<std::size_t>({{Grad, 4}, {Level, 3}}).value_or(2),
               {Dim1, Dim2, Dim3, Cube, A1d, A2d, Acube, Base, Level, Grad, V4});
  const std::span<const Operand> results = instruction.result()->components();
  if (results.size() != 4 || instruction.has(F16) || !instruction.type()) refuse(instruction);

  const ptx::Type coordinate_type = *instruction.type();
  std::vector<DraftOperand> operands = place_of(instruction, texel, coordinate_type, writer);
  for (const Operand& result : results) operands.push_back(writer.result(result, kWord));
  const TexelMode mode{.axes = texel.axes,
                       .is_cube = texel.is_cube,
                       .has_whole_coordinates = coordinate_type.kind != ptx::Type::Kind::Float};
  writer.add({.code = Code::Fetch, .components = 4, .operands = {.mode = std::bit_cast<std::uint32_t>(mode)}},
             std::move(operands));
}

void decode_surface_access(const Instruction& instruction, const ptx::Texel& texel, RoutineWriter& writer) {
  using enum Modifier;
  require_form(instruction, 2, {B, Dim1, Dim2, Dim3, A1d, A2d, V2, V4, Trap, Clamp, Zero, Ca, Cg, Cs, Cv, Wb, Wt});
  const bool stores = texel.kind == ptx::Texel::Kind::Store;
  const std::span<const Operand> values = instruction.operands[stores ? 1 : 0].components();
  if (!instruction.type() || values.size() != instruction.vector_length()) refuse(instruction);

  const ptx::Type type = *instruction.type();
  std::vector<DraftOperand> operands = place_of(instruction, texel, kWord, writer);
  for (const Operand& value : values)
    operands.push_back(stores ? writer.input(value, type) : writer.result(value, type));
  const TexelMode mode{.axes = texel.axes,
                       .beyond = instruction.has(Zero)    ? TexelMode::Beyond::Zero
                                 : instruction.has(Clamp) ? TexelMode::Beyond::Clamp
                                                          : TexelMode::Beyond::Trap};
  writer.add({.code = stores ? Code::SurfaceStore : Code::SurfaceLoad,
              .component_bytes = static_cast<std::uint8_t>(type.bytes),
              .components = static_cast<std::uint8_t>(values.size()),
              .operands = {.mode = std::bit_cast<std::uint32_t>(mode)}},
             std::move(operands));
}

}  // namespace

void add_ops(const Instruction& instruction, const ptx::Texel& texel, RoutineWriter& writer) {
  switch (texel.kind) {
    case ptx::Texel::Kind::Fetch:
      return decode_fetch(instruction, texel, writer);
    case ptx::Texel::Kind::Load:
    case ptx::Texel::Kind::Store:
      return decode_surface_access(instruction, texel, writer);
    case ptx::Texel::Kind::Gather:
    case ptx::Texel::Kind::Update:
    case ptx::Texel::Kind::Query:
      refuse(instruction);
  }
}

}  // namespace wg::engine::cpu
