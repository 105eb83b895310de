#include "cuda_backend/instrument/instrument.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "cuda_backend/instrument/clone_writer.h"
#include "cuda_backend/instrument/describe.h"
#include "cuda_backend/instrument/fusion.h"
#include "cuda_backend/instrument/probe_library.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::instrument {
namespace {

/// Moves the __shared__ variables of device functions out to the module, on the same lines. A kernel may reach both a
/// function and its clones, and they must not each have a copy.
std::string with_shared_variables_hoisted(std::string_view text) {
  std::string result;
  const char* copied = text.data();
  const ptx::Module module = ptx::parse(text);
  for (const ptx::Function& function : module.functions) {
    if (function.is_kernel) continue;
    result.append(copied, function.text.begin());
    copied = function.text.begin();
    std::string body;
    for (const ptx::Statement& statement : function.body) {
      const auto* declaration = std::get_if<ptx::Declaration>(&statement);
      if (declaration == nullptr) continue;
      // Only a mangled name is sure to be unique in the module; others come from inline PTX.
      const ptx::Variable& variable = declaration->variables.front();
      if (variable.space != ptx::StateSpace::Shared || !variable.name.starts_with("_Z")) continue;
      result.append(declaration->text).append(" ");
      body.append(copied, declaration->text.begin());
      copied = declaration->text.end();
    }
    result += body;
  }
  return result.append(copied, text.end());
}

/// Adds a kernel that writes the address of each of the unit's global variables to its argument. The driver cannot be
/// asked instead: it does not know those that the compiler made up.
UnitPlan add_locator(std::string& text, const ptx::Module& unit, std::size_t index, const SourceNames& names) {
  UnitPlan plan;
  plan.locator_symbol = fmt::format("warpglass_locate{}", index);
  text += fmt::format(
      ".visible .entry {}(.param .u64 wg_list)\n{{\n.reg .b64 %list, %address;\nld.param.u64 %list, [wg_list];\n",
      plan.locator_symbol);
  for (const ptx::Declaration& declaration : unit.declarations) {
    for (const ptx::Variable& variable : declaration.variables) {
      if (variable.space != ptx::StateSpace::Global || variable.is_extern || variable.bytes() == 0) continue;
      text += fmt::format("cvta.global.u64 %address, {}; st.u64 [%list+{}], %address;\n", variable.name,
                          plan.variables.size() * sizeof(std::uint64_t));
      plan.variables.push_back(describe_variable(variable, {}, names));
    }
  }
  text += "ret;\n}\n";
  return plan;
}

void add_clones(InstrumentedModule& module, KernelPlan& plan, const ptx::KernelCode& code,
                std::span<const ptx::Module> units, std::uint32_t registers, const SourceNames& names) {
  for (const CloneKind kind : {CloneKind::Probed, CloneKind::Scheduled}) {
    const Clone clone = write_clone(code, units, {kind, plan.kernel->id, register_limit(registers)});
    (kind == CloneKind::Probed ? plan.probed_symbol : plan.scheduled_symbol) = clone.symbol;
    for (std::size_t unit = 0; unit < units.size(); ++unit) module.ptx[unit] += clone.text[unit];
    for (const ReportedVariable& reported : clone.variables) {
      plan.variables.push_back(describe_variable(*reported.variable, reported.near, names));
    }
  }
}

}  // namespace

InstrumentedModule instrument_module(const ModuleInput& input) {
  const SourceNames names(input.files);
  const auto register_counts = parse_register_counts(input.resource_usage);
  std::deque<std::string> texts;  // The units point into them.
  std::vector<ptx::Module> units;
  std::vector<MachineCode> machine;
  InstrumentedModule module;
  for (const CompiledUnit& unit : input.units) {
    const std::size_t index = units.size();
    units.push_back(ptx::parse(texts.emplace_back(with_shared_variables_hoisted(unit.ptx))));
    machine.push_back(parse_disassembly(unit.disassembly));
    module.ptx.push_back(texts.back() + "\n" + probe_library(index == 0));
    module.plan.units.push_back(add_locator(module.ptx.back(), units.back(), index, names));
  }

  std::set<std::string_view> seen;  // Several units may each hold the same instance of a template.
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const ptx::Function& function : units[unit].functions) {
      // A kernel that the device linker dropped has no register count, and cannot be launched.
      const auto registers = register_counts.find(function.name);
      if (!function.is_kernel || registers == register_counts.end() || !seen.insert(function.name).second) continue;
      ptx::KernelCode code = ptx::collect_kernel(units, unit, function, input.file_index);
      const std::vector<std::string> inexact = match_machine_code(code, machine);
      KernelPlan plan = describe_kernel(code, names, input.relocatable);
      plan.kernel->id = input.first_kernel_id + static_cast<std::uint32_t>(module.plan.kernels.size());
      plan.uncounted.insert(plan.uncounted.end(), inexact.begin(), inexact.end());
      if (plan.untouched_reason.empty()) add_clones(module, plan, code, units, registers->second, names);
      module.plan.kernels.push_back(std::move(plan));
    }
  }
  return module;
}

}  // namespace wg::instrument
