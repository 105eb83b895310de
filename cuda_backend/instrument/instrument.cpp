#include "cuda_backend/instrument/instrument.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "cuda_backend/instrument/clones/clone_writer.h"
#include "cuda_backend/instrument/clones/probe_library.h"
#include "cuda_backend/instrument/facts/debug_names.h"
#include "cuda_backend/instrument/facts/describe.h"
#include "cuda_backend/instrument/facts/fusion.h"
#include "cuda_backend/instrument/facts/listings.h"
#include "cuda_backend/instrument/facts/origins.h"
#include "cuda_backend/instrument/facts/plain_copies.h"
#include "cuda_backend/instrument/facts/spills.h"
#include "cuda_backend/instrument/facts/wait_loops.h"
#include "cuda_backend/plan/shared_window.h"
#include "cuda_backend/ptx/load_uses.h"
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

std::vector<const ptx::Variable*> global_variables(const ptx::Module& unit) {
  std::vector<const ptx::Variable*> found;
  for (const ptx::Declaration& declaration : unit.declarations) {
    for (const ptx::Variable& variable : declaration.variables) {
      if (variable.space == ptx::StateSpace::Global && !variable.is_extern && variable.bytes() > 0)
        found.push_back(&variable);
    }
  }
  return found;
}

/// Adds a kernel that writes the address of each of the unit's global variables to its argument. The driver cannot be
/// asked instead: it does not know those that the compiler made up.
UnitPlan add_locator(std::string& text, const ptx::Module& unit, std::size_t index, const SourceNames& names) {
  UnitPlan plan;
  plan.locator_symbol = fmt::format("warpglass_locate{}", index);
  text += fmt::format(
      ".visible .entry {}(.param .u64 wg_list)\n{{\n.reg .b64 %list, %address;\nld.param.u64 %list, [wg_list];\n",
      plan.locator_symbol);
  for (const ptx::Variable* variable : global_variables(unit)) {
    text += fmt::format("cvta.global.u64 %address, {}; st.u64 [%list+{}], %address;\n", variable->name,
                        plan.variables.size() * sizeof(std::uint64_t));
    plan.variables.push_back(describe_variable(*variable, {}, names));
  }
  text += "ret;\n}\n";
  return plan;
}

/// What is appended to one unit.
struct Additions {
  std::set<QuickProbe> quick_probes;
  std::string text;
};

void add_clones(std::span<Additions> additions, KernelPlan& plan, const ptx::KernelCode& code,
                std::span<const ptx::Module> units, const ProbeLibrary& library, std::uint32_t registers,
                const SourceNames& names, bool is_twin) {
  const auto add = [&](CloneKind kind) {
    Clone clone = write_clone(code, units, library,
                              {kind, plan.kernel->id, registers, register_limit(registers), plan.origins,
                               plan.uncounted.empty() && plan.inexact.empty() && !plan.kernel->debug});
    for (std::size_t unit = 0; unit < clone.text.size(); ++unit) {
      additions[unit].text += clone.text[unit];
      additions[unit].quick_probes.insert(clone.quick_probes[unit].begin(), clone.quick_probes[unit].end());
    }
    return clone;
  };
  const Clone probed = add(CloneKind::Probed);
  plan.probed_symbol = probed.symbol;
  plan.counted_with = probed.counted_with;
  for (const ReportedVariable& reported : probed.variables)
    plan.variables.push_back(describe_variable(*reported.variable, reported.near, names));
  if (is_twin) return;
  plan.tallied_symbol = add(CloneKind::Tallied).symbol;
  plan.scheduled_symbol = add(CloneKind::Scheduled).symbol;
  // A kernel with more has long warps, on which a few instructions weigh too little to assemble another clone for.
  constexpr std::uint32_t kFewRegisters = 32;
  if (registers <= kFewRegisters) plan.flat_scheduled_symbol = add(CloneKind::FlatScheduled).symbol;
}

/// Calls `finish` with the plan, code and resources of each kernel, and returns the plans.
template <class Finish>
std::vector<KernelPlan> plan_kernels(const ModuleInput& input, std::span<const ptx::Module> units,
                                     const SourceNames& names, Finish finish) {
  const ResourceUsages usages = parse_resource_usage(input.resource_usage);
  std::vector<MachineCode> machine;
  machine.reserve(input.units.size());
  for (const CompiledUnit& unit : input.units) machine.push_back(parse_disassembly(unit.disassembly));
  std::vector<KernelPlan> plans;
  std::set<std::string_view> seen;  // Several units may each hold the same instance of a template.
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const DebugNames debug_names(input.units[unit].debug.get(), input.units[unit].debug_ptx);
    for (const ptx::Function& function : units[unit].functions) {
      // A kernel that the device linker dropped has no register count, and cannot be launched.
      const auto usage = usages.find(function.name);
      if (!function.is_kernel || usage == usages.end() || !seen.insert(function.name).second) continue;
      ptx::KernelCode code = ptx::collect_kernel(units, unit, function, input.file_index);
      const MachineMatch match = match_machine_code(code, machine);
      find_plain_copies(code);
      ptx::find_load_uses(code, units);
      KernelPlan plan = describe_kernel(code, names, input.relocatable);
      debug_names.name_parameters(plan);
      plan.kernel->id = static_cast<std::uint32_t>(plans.size());
      plan.uncounted.insert(plan.uncounted.end(), match.uncounted.begin(), match.uncounted.end());
      plan.inexact = match.inexact;
      plan.kernel->debug = is_debug_build(input.units[unit].ptx);
      find_origins(plan, code, units, names);
      find_wait_loops(plan, code);
      if (!input.is_twin) add_listings(*plan.kernel, code, machine);
      finish(plan, code, usage->second);
      debug_names.name_memory(plan);
      if (!input.is_twin) add_spills(plan, code, machine);
      plans.push_back(std::move(plan));
    }
  }
  return plans;
}

UnitPlan unit_for_cpu(const CompiledUnit& compiled, const ptx::Module& unit, const ModuleInput& input,
                      const SourceNames& names) {
  UnitPlan plan;
  plan.ptx = compiled.ptx;
  for (const auto& [number, path] : unit.files) {
    if (const std::int32_t file = input.file_index(path); file >= 0)
      plan.files.push_back({.path = path, .file = file, .name = input.files[file].name});
  }
  for (const ptx::Variable* variable : global_variables(unit))
    plan.variables.push_back(describe_variable(*variable, {}, names));
  name_variables(plan.variables, compiled.debug.get());
  return plan;
}

}  // namespace

bool is_debug_build(std::string_view ptx) {
  const std::size_t target = std::min(ptx.find("\n.target"), ptx.size());
  return ptx.substr(target, ptx.find('\n', target + 1) - target).find("debug") != std::string_view::npos;
}

InstrumentedModule instrument_module(const ModuleInput& input) {
  const SourceNames names(input.files);
  std::deque<std::string> texts;  // The units point into them.
  std::vector<ptx::Module> units;
  std::vector<Additions> additions(input.units.size());
  InstrumentedModule module;
  for (const CompiledUnit& unit : input.units) {
    const std::size_t index = units.size();
    units.push_back(ptx::parse(texts.emplace_back(with_shared_variables_hoisted(unit.ptx))));
    module.plan.units.push_back(add_locator(additions[index].text, units.back(), index, names));
    name_variables(module.plan.units.back().variables, unit.debug.get());
  }
  const ProbeLibrary library(units);
  module.plan.kernels =
      plan_kernels(input, units, names, [&](KernelPlan& plan, const ptx::KernelCode& code, ResourceUsage usage) {
        if (plan.untouched_reason.empty())
          add_clones(additions, plan, code, units, library, usage.registers, names, input.is_twin);
      });
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    module.ptx.push_back(texts[unit] + "\n" +
                         library.functions(unit, additions[unit].quick_probes, additions[unit].text) +
                         additions[unit].text);
  return module;
}

ModulePlan plan_for_cpu(const ModuleInput& input) {
  const SourceNames names(input.files);
  std::vector<ptx::Module> units;
  ModulePlan module;
  for (const CompiledUnit& unit : input.units) {
    units.push_back(ptx::parse(unit.ptx));
    module.units.push_back(unit_for_cpu(unit, units.back(), input, names));
  }
  module.kernels =
      plan_kernels(input, units, names, [&](KernelPlan& plan, const ptx::KernelCode& code, ResourceUsage usage) {
        plan.registers = usage.registers;
        // The usage counts from address 0.
        plan.static_shared_bytes =
            usage.shared_bytes - std::min(usage.shared_bytes, first_shared_address(units.front().architecture));
        plan.local_bytes = usage.stack_bytes;
        for (const ptx::UsedVariable& used : ptx::used_variables(code, units))
          plan.variables.push_back(describe_variable(*used.variable, used.near, names));
      });
  return module;
}

}  // namespace wg::instrument
