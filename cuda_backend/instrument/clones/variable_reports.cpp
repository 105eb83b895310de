#include "cuda_backend/instrument/clones/variable_reports.h"

#include <fmt/format.h>

#include <set>

#include "cuda_backend/instrument/clones/ptx_text.h"

namespace wg::instrument {

std::string VariableReports::report(const ptx::Variable& variable, const ptx::Instance& instance) {
  const auto known = std::ranges::find(variables_, &variable, &ReportedVariable::variable);
  const auto index = known - variables_.begin();
  if (known == variables_.end()) variables_.push_back({&variable, instance.position});
  if (!reports_locals_ && variable.space == ptx::StateSpace::Local) return {};
  // Every block starts with the kernel's own variables, so a few are enough to report them. In a twin, only the traced
  // ones may run.
  const bool is_kernel = instance.function->is_kernel;
  return fmt::format(
      "{{\n.reg .b64 %wg_address; .reg .b32 %wg_block; .reg .pred %wg_first;\n"
      "mov.u64 %wg_address, {}; mov.u32 %wg_block, %ctaid.x; setp.eq.b32 %wg_first, %wg_block, 0;\n{}{}}}\n",
      variable.name, reports_locals_ ? "or.pred %wg_first, %wg_first, %wg_closely;\n" : "",
      call_text("variable", {{32, std::to_string(index)}, {64, "%wg_address"}}, {}, is_kernel ? "@%wg_first " : ""));
}

std::string VariableReports::of_unit(const ptx::Module& unit, const ptx::Instance& instance) {
  const std::set<std::string_view> used = ptx::operand_names(instance);
  std::string text;
  for (const ptx::Declaration& declaration : unit.declarations) {
    for (const ptx::Variable& variable : declaration.variables) {
      const bool has_window = variable.space == ptx::StateSpace::Shared || variable.space == ptx::StateSpace::Constant;
      if (has_window && used.contains(variable.name)) text += report(variable, instance);
    }
  }
  return text;
}

std::string VariableReports::of_declaration(const ptx::Declaration& declaration, const ptx::Variable* frame,
                                            const ptx::Instance& instance) {
  std::string text;
  for (const ptx::Variable& variable : declaration.variables) {
    if (variable.space == ptx::StateSpace::Shared || &variable == frame) text += report(variable, instance);
  }
  return text;
}

}  // namespace wg::instrument
