#include "cuda_backend/twin/extract.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "cuda_backend/debug/debug_info.h"
#include "cuda_backend/ptx/token_cursor.h"
#include "cuda_backend/twin/edits.h"

namespace wg::twin {
namespace {

/// `text` lies between definitions.
void remove_prototypes(std::string_view text, const Symbols& removed, Edits& edits) {
  const std::vector<ptx::Token> tokens = ptx::tokenize(text);
  for (ptx::TokenCursor cursor(tokens); !cursor.at_end();) {
    const ptx::Tokens start = cursor.rest();
    const std::string_view keyword = cursor.peek(cursor.peek() == ".visible" || cursor.peek() == ".weak" ? 1 : 0);
    if (keyword != ".func" && keyword != ".entry") {
      cursor.take();
    } else if (std::ranges::any_of(cursor.take_statement(),
                                   [&](const ptx::Token& token) { return removed.contains(token.text); })) {
      edits.replace(ptx::text_of(cursor.since(start)), "");
    }
  }
}

}  // namespace

Symbols needed_functions(std::span<const ptx::Module> units, const ptx::Function& kernel) {
  std::multimap<std::string_view, const ptx::Function*> defined{{kernel.name, &kernel}};
  std::vector<std::string_view> open = {kernel.name};
  for (const ptx::Module& unit : units) {
    for (const ptx::Function& function : unit.functions) {
      if (!function.is_kernel) defined.emplace(function.name, &function);
    }
    for (const ptx::Declaration& declaration : unit.declarations) {
      for (const ptx::Variable& variable : declaration.variables)
        open.insert(open.end(), variable.initializer_names.begin(), variable.initializer_names.end());
    }
  }
  Symbols needed;
  while (!open.empty()) {
    const std::string_view name = open.back();
    open.pop_back();
    const auto [first, last] = defined.equal_range(name);
    if (first == last || !needed.insert(name).second) continue;
    for (auto entry = first; entry != last; ++entry) {
      for (const ptx::Instruction* instruction : entry->second->instructions()) {
        for (const ptx::Operand& operand : instruction->operands) open.push_back(operand.name);
      }
    }
  }
  return needed;
}

std::string with_only(const Symbols& needed, std::string_view text, const ptx::Module& unit,
                      const std::function<std::string(const ptx::Function&)>& write) {
  Edits edits;
  Symbols removed;
  for (const ptx::Function& function : unit.functions) {
    const bool stays = needed.contains(function.name);
    edits.replace(function.text, stays ? write(function) : "");
    if (!stays) removed.insert(function.name);
  }
  const char* gap = text.begin();
  for (const ptx::Function& function : unit.functions)
    remove_prototypes({std::exchange(gap, function.text.end()), function.text.begin()}, removed, edits);
  // A variable that held another kernel's address keeps its size.
  for (const ptx::Declaration& declaration : unit.declarations) {
    for (const std::string_view name : declaration.variables.front().initializer_names) {
      if (removed.contains(name)) edits.replace(name, "0");
    }
  }
  constexpr std::string_view kForDebugger = ", debug";
  if (const std::size_t at = text.find(kForDebugger, text.find("\n.target")); at != std::string_view::npos)
    edits.replace(text.substr(at, kForDebugger.size()), "");
  return edits.applied_to(text);
}

instrument::Renames matched_variables(const ptx::Module& unit, const ptx::Module& ordinary) {
  std::map<std::string, std::string_view> symbols;
  for (const ptx::Declaration& declaration : ordinary.declarations) {
    for (const ptx::Variable& variable : declaration.variables)
      symbols[debug::stable_symbol(variable.name)] = variable.name;
  }
  instrument::Renames renames;
  for (const ptx::Declaration& declaration : unit.declarations) {
    for (const ptx::Variable& variable : declaration.variables) {
      const auto found = symbols.find(debug::stable_symbol(variable.name));
      if (found == symbols.end() || variable.is_extern) continue;
      // Strings and initial values are numbered as they come, so that one name may stand for two things.
      const bool is_made_up =
          found->first.starts_with('$') || found->first.starts_with("__unnamed") || found->first.starts_with("__const");
      renames[variable.name] = is_made_up ? std::string(variable.name) + "$twin" : std::string(found->second);
    }
  }
  return renames;
}

}  // namespace wg::twin
