#include "cuda_backend/cpu/decode/symbols.h"

#include "cuda_backend/cpu/decode/literals.h"
#include "cuda_backend/cpu/decode/program.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {

std::uint64_t aligned_for(const ptx::Variable& variable, std::uint64_t offset) {
  return rounded_up(offset, std::max({variable.alignment, variable.type.bytes * variable.vector_length, 1U}));
}

Symbols::Symbols(std::span<const ptx::Module> units, const Symbols* original) : units_(units) {
  if (original != nullptr) functions_ = original->functions_;
  constexpr std::uint64_t kFunctionSpacing = 16;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const ptx::Function& function : units[unit].functions) {
      functions_.try_emplace({function.is_linkable ? units.size() : unit, function.name},
                             kCodeWindow + kFunctionSpacing * functions_.size());
    }
    for (const ptx::Declaration& declaration : units[unit].declarations) {
      for (const ptx::Variable& variable : declaration.variables) {
        if (variable.is_linkable) linkable_.try_emplace(variable.name, &variable);
      }
    }
  }
}

const ptx::Variable& Symbols::definition_of(const ptx::Variable& variable) const {
  const auto found = variable.is_extern || variable.is_linkable ? linkable_.find(variable.name) : linkable_.end();
  return found == linkable_.end() ? variable : *found->second;
}

std::uint64_t Symbols::address_of(const ptx::Variable& variable, bool generic) const {
  const auto found = variables_.find(&definition_of(variable));
  if (found == variables_.end()) throw NotSupported("the external variable " + variable_name_of(variable.name));
  return found->second + (generic && variable.space == ptx::StateSpace::Constant ? constant_base : 0);
}

std::uint64_t Symbols::address_of(std::size_t unit, std::string_view name, bool generic) const {
  if (const ptx::Variable* variable = units_[unit].variable(name)) return address_of(*variable, generic);
  for (const std::size_t owner : {unit, units_.size()}) {
    if (const auto found = functions_.find({owner, name}); found != functions_.end()) return found->second;
  }
  throw NotSupported(name.starts_with('%') ? "the register " + std::string(name)
                                           : "the external function " + signature_of(name).name);
}

}  // namespace wg::engine::cpu
