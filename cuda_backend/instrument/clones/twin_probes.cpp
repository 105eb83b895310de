#include "cuda_backend/instrument/clones/twin_probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace wg::instrument {
namespace {

/// The twin keeps its own copy of such a variable, since the program's leads to the program's functions.
bool starts_with_functions(const ptx::Variable& variable, std::span<const ptx::Module> units) {
  return std::ranges::any_of(variable.initializer_names, [&](std::string_view name) {
    const auto defines = [&](const ptx::Module& unit) { return unit.function(name) != nullptr; };
    const bool is_virtual_table = name.starts_with("_ZTV");
    return is_virtual_table || std::ranges::any_of(units, defines);
  });
}

std::string raise_stack_top(std::string_view setting) {
  return fmt::format("{{\n.reg .b64 %wg_top;\n{}\n{}}}\n", setting, call_text("stack_top", {{64, "%wg_top"}}));
}

std::string measure_stack() {
  return call_text("stack_below_top", {{64, std::string(kStackStart)}}, {64, std::string(kStackBytes)});
}

}  // namespace

std::string link_variables(const ptx::Instance& instance, std::span<const ptx::Module> units, Renames& renames) {
  std::string text;
  for (const std::string_view name : ptx::operand_names(instance)) {
    const ptx::Variable* variable = units[instance.unit].variable(name);
    if (variable == nullptr || variable->space != ptx::StateSpace::Global || renames.contains(name) ||
        starts_with_functions(*variable, units)) {
      continue;
    }
    const std::string link = fmt::format("%wg_link{}", renames.size());
    text +=
        fmt::format(".reg .b64 {0}; mov.u64 {0}, {1};\n{2}", link, name, call_text("linked", {{64, link}}, {64, link}));
    renames[name] = link;
  }
  return text;
}

std::string stack_top_report() { return raise_stack_top("stacksave.u64 %wg_top;"); }

std::string stack_top_report(const ptx::Declaration& declaration, bool is_in_kernel) {
  std::string text;
  for (const ptx::Variable& variable : declaration.variables) {
    if (variable.space != ptx::StateSpace::Local) continue;
    text += raise_stack_top(
        fmt::format("mov.u64 %wg_top, {}; add.s64 %wg_top, %wg_top, {};", variable.name, variable.bytes()));
  }
  return text.empty() || is_in_kernel ? text : text + measure_stack();
}

std::string stack_check() {
  return fmt::format(".reg .b64 {0}, {1}; stacksave.u64 {0};\n{2}", kStackStart, kStackBytes, measure_stack());
}

}  // namespace wg::instrument
