#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

std::vector<const Instruction*> Function::instructions() const {
  std::vector<const Instruction*> found;
  for (const Statement& statement : body) {
    if (const auto* instruction = std::get_if<Instruction>(&statement)) found.push_back(instruction);
  }
  return found;
}

const Function* Module::function(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

const Variable* Module::variable(std::string_view name) const {
  for (const Declaration& declaration : declarations) {
    const auto found = std::ranges::find(declaration.variables, name, &Variable::name);
    if (found != declaration.variables.end()) return &*found;
  }
  return nullptr;
}

}  // namespace wg::ptx
