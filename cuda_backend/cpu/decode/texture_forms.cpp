// Fetches from textures, and loads and stores of surfaces.
#include <bit>

#include "cuda_backend/cpu/decode/forms.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

struct Geometry {
  std::string_view modifier;
  std::uint8_t axes = 0;
  bool has_layers = false;
};

Geometry geometry_of(const Instruction& instruction) {
  constexpr std::array<Geometry, 7> kAll{
      {{"1d", 1}, {"2d", 2}, {"3d", 3}, {"cube", 3}, {"a1d", 1, true}, {"a2d", 2, true}, {"acube", 3, true}}};
  for (const Geometry& geometry : kAll) {
    if (instruction.has(geometry.modifier)) return geometry;
  }
  refuse(instruction);
}

/// The operands that all three instructions start with.
std::vector<DraftOperand> place_of(const Instruction& instruction, ptx::Type coordinate_type, RoutineWriter& writer) {
  const Geometry geometry = geometry_of(instruction);
  const Operand* address = instruction.address();
  // A second part would be a sampler, which CUDA C++ has no way to make.
  if (address == nullptr || address->parts.size() != 1) refuse(instruction);
  const std::span<const Operand> coordinates = parts_of(address->parts.front());
  const std::size_t first = geometry.has_layers ? 1 : 0;
  const Value object = writer.named(address->name, false);
  if (coordinates.size() < first + geometry.axes || object.width != Width::Wide) refuse(instruction);

  const DraftOperand zero{writer.constant(Width::Narrow, 0)};
  std::vector<DraftOperand> operands{{object}, geometry.has_layers ? writer.input(coordinates.front(), kWord) : zero};
  for (std::size_t axis = 0; axis < 3; ++axis)
    operands.push_back(axis < geometry.axes ? writer.input(coordinates[first + axis], coordinate_type) : zero);
  return operands;
}

void decode_fetch(const Instruction& instruction, RoutineWriter& writer) {
  // No texture here has mipmaps, so a level of detail or the gradients that choose one change nothing.
  require_form(instruction,
               instruction.has("grad")    ? 4
               : instruction.has("level") ? 3
                                          : 2,
               {"1d", "2d", "3d", "cube", "a1d", "a2d", "acube", "base", "level", "grad", "v4"});
  const std::span<const Operand> results = parts_of(instruction.operands.front());
  if (results.size() != 4 || instruction.has("f16") || !instruction.type()) refuse(instruction);

  const ptx::Type coordinate_type = *instruction.type();
  std::vector<DraftOperand> operands = place_of(instruction, coordinate_type, writer);
  for (const Operand& result : results) operands.push_back(writer.result(result, kWord));
  const TexelMode mode{.axes = geometry_of(instruction).axes,
                       .is_cube = instruction.has("cube") || instruction.has("acube"),
                       .has_whole_coordinates = coordinate_type.kind != ptx::Type::Kind::Float};
  writer.add({.code = Code::Fetch, .components = 4, .operands = {.mode = std::bit_cast<std::uint32_t>(mode)}},
             std::move(operands));
}

void decode_surface_access(const Instruction& instruction, RoutineWriter& writer) {
  require_form(
      instruction, 2,
      {"b", "1d", "2d", "3d", "a1d", "a2d", "v2", "v4", "trap", "clamp", "zero", "ca", "cg", "cs", "cv", "wb", "wt"});
  const bool stores = instruction.mnemonic == "sust";
  const std::span<const Operand> values = parts_of(instruction.operands[stores ? 1 : 0]);
  if (!instruction.type() || values.size() != instruction.vector_length()) refuse(instruction);

  const ptx::Type type = *instruction.type();
  std::vector<DraftOperand> operands = place_of(instruction, kWord, writer);
  for (const Operand& value : values)
    operands.push_back(stores ? writer.input(value, type) : writer.result(value, type));
  const TexelMode mode{.axes = geometry_of(instruction).axes,
                       .beyond = instruction.has("zero")    ? TexelMode::Beyond::Zero
                                 : instruction.has("clamp") ? TexelMode::Beyond::Clamp
                                                            : TexelMode::Beyond::Trap};
  writer.add({.code = stores ? Code::SurfaceStore : Code::SurfaceLoad,
              .component_bytes = static_cast<std::uint8_t>(type.bytes),
              .components = static_cast<std::uint8_t>(values.size()),
              .operands = {.mode = std::bit_cast<std::uint32_t>(mode)}},
             std::move(operands));
}

}  // namespace

bool decode_texture(const Instruction& instruction, RoutineWriter& writer) {
  if (instruction.mnemonic == "tex") {
    decode_fetch(instruction, writer);
  } else if (instruction.mnemonic == "suld" || instruction.mnemonic == "sust") {
    decode_surface_access(instruction, writer);
  } else {
    return false;
  }
  return true;
}

}  // namespace wg::engine::cpu
