// Says which instructions the CPU engine does not have.
#include <string>
#include <string_view>

#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/cpu/decode/literals.h"

namespace wg::engine::cpu {
namespace {

/// As a user would look it up. Empty if the opcode says it best.
std::string_view feature_of(const ptx::Instruction& instruction) {
  if (instruction.has(Modifier::Sp)) return "sparse matrices";
  const auto* texel = instruction.effect<ptx::Texel>();
  return texel != nullptr && texel->kind == ptx::Texel::Kind::Gather ? "texture gathers" : "";
}

}  // namespace

void refuse(const ptx::Instruction& instruction) {
  const std::string_view feature = feature_of(instruction);
  throw NotSupported(feature.empty() ? "the instruction " + instruction.opcode()
                                     : std::string(feature) + " (" + instruction.opcode() + ")");
}

void require_form(const ptx::Instruction& instruction, std::size_t operands, const Modifiers& modifiers) {
  Modifiers others = instruction.form.modifiers;
  others.remove(ptx::type_modifiers());
  others.remove(modifiers);
  if (instruction.operands.size() != operands || !others.empty()) refuse(instruction);
}

}  // namespace wg::engine::cpu
