#include "cuda_backend/instrument/facts/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cuda_backend/plan/symbols.h"
#include "cuda_backend/ptx/classify.h"

namespace wg::instrument {
namespace {

ParameterPlan plan_parameter(const ptx::Variable& variable, const Parameter& parameter) {
  ParameterPlan plan;
  plan.bytes = static_cast<std::uint32_t>(variable.bytes());
  plan.is_scalar = !variable.is_array;
  const std::string type = plain_type(parameter.type);
  // PTX declares every integer parameter unsigned, so the sign has to come from the source.
  const bool is_unsigned = type.starts_with("u") || type == "size_t" || type == "bool";
  const bool is_float = variable.type.kind == ptx::Type::Kind::Float || type == "float" || type == "double";
  plan.value_type = is_float ? ValueType::Float : is_unsigned ? ValueType::Unsigned : ValueType::Signed;
  plan.pointee = std::make_unique<Array>();
  plan.pointee->name = parameter.name;
  plan.pointee->space = Space::Global;
  if (const std::optional<std::string> pointee = pointee_of(parameter.type)) {
    plan.value_type = ValueType::Bits;
    plan.pointee->type = *pointee;
    plan.pointee->element_bytes = size_of_type(*pointee);
  }
  return plan;
}

void describe_parameters(KernelPlan& plan, const ptx::Function& function, const Signature& signature,
                         const SourceNames& names) {
  Kernel& kernel = *plan.kernel;
  const std::size_t count = function.parameters.size();
  kernel.parameters = names.parameters(kernel.file, kernel.line, signature.identifier);
  if (kernel.parameters.size() != count) kernel.parameters.assign(count, {});
  for (std::size_t i = 0; i < count; ++i) {
    Parameter& parameter = kernel.parameters[i];
    if (parameter.name.empty()) parameter.name = fmt::format("argument {}", i + 1);
    // The symbol's types have typedefs and template arguments resolved.
    if (signature.parameter_types && signature.parameter_types->size() == count)
      parameter.type = (*signature.parameter_types)[i];
    plan.parameters.push_back(plan_parameter(function.parameters[i], parameter));
  }
}

void describe_call(KernelPlan& plan, const ptx::Step& step, const ptx::Call& call, bool relocatable) {
  if (call.is_indirect) {
    plan.unbounded_stack = true;
    if (!relocatable) return;
    plan.hidden_writes = plan.unchecked_accesses = true;
    plan.uncounted.emplace_back("Calls through pointers to functions in other source files are not counted.");
  } else if (call.prints()) {
    plan.prints = true;
  } else if (step.callees.empty() && !step.site) {
    plan.uses_heap = plan.uses_heap || call.target.find("malloc") != std::string_view::npos;
    const std::string callee = call.target.starts_with("__cuda") ? "the CUDA runtime" : signature_of(call.target).name;
    plan.untouched_reason = fmt::format(
        "The kernel calls {}, whose effects cannot be undone for a replay, so it ran once, untouched and uncounted.",
        callee);
  }
}

void describe_traffic(KernelPlan& plan, ptx::UnmodelledTraffic traffic) {
  switch (traffic) {
    case ptx::UnmodelledTraffic::None:
    case ptx::UnmodelledTraffic::CannotFault:
      return;
    case ptx::UnmodelledTraffic::Harmless:
      break;
    case ptx::UnmodelledTraffic::WritesGlobal:
      plan.hidden_writes = true;
      break;
    case ptx::UnmodelledTraffic::WritesSurface:
      plan.writes_surfaces = true;
      break;
  }
  plan.unchecked_accesses = true;
}

void describe_untraced(KernelPlan& plan, ptx::Untraced untraced) {
  plan.untraced_order = plan.untraced_order || untraced.orders_warps;
  plan.untraced_meetings = plan.untraced_meetings || untraced.joins_lanes;
  plan.untraced_writes = plan.untraced_writes || untraced.writes_shared;
}

/// The first two words of its opcode, such as "cp.async".
std::string family_name(const ptx::Instruction& instruction) {
  return fmt::format("{}.{}", instruction.words[0], instruction.words.size() > 1 ? instruction.words[1] : "");
}

void describe_effects(KernelPlan& plan, const ptx::KernelCode& code, bool relocatable) {
  std::map<std::string, std::set<std::uint32_t>> unmodelled;
  std::set<std::uint32_t> texel_lines;
  for (const ptx::Instance& instance : code.instances) {
    for (const auto& [instruction, step] : instance.steps) {
      if (const auto* call = instruction->effect<ptx::Call>()) describe_call(plan, step, *call, relocatable);
      describe_untraced(plan, ptx::untraced_effects(*instruction));
      const ptx::UnmodelledTraffic traffic = ptx::unmodelled_traffic(*instruction);
      describe_traffic(plan, traffic);
      if (traffic != ptx::UnmodelledTraffic::None)
        (step.site ? texel_lines : unmodelled[family_name(*instruction)]).insert(step.position.line);
    }
  }
  for (const auto& [opcode, lines] : unmodelled) {
    plan.uncounted.push_back(fmt::format("The memory traffic of {}{} is not counted.", opcode, on_lines(lines)));
  }
  if (!texel_lines.empty()) {
    plan.uncounted.push_back(
        fmt::format("The requests to textures and surfaces{} are counted, but not their sectors: only the GPU knows "
                    "where texels lie.",
                    on_lines(texel_lines)));
  }
  std::ranges::sort(plan.uncounted);
  plan.uncounted.erase(std::ranges::unique(plan.uncounted).begin(), plan.uncounted.end());
}

}  // namespace

std::string on_lines(std::set<std::uint32_t> lines) {
  lines.erase(0);
  return lines.empty() ? "" : fmt::format(" on line{} {}", lines.size() > 1 ? "s" : "", fmt::join(lines, ", "));
}

KernelPlan describe_kernel(const ptx::KernelCode& code, const SourceNames& names, bool relocatable) {
  const ptx::Instance& entry = code.instances.front();
  const Signature signature = signature_of(entry.function->name);
  KernelPlan plan;
  plan.symbol = entry.function->name;
  plan.unbounded_stack = code.recurses;
  plan.kernel = std::make_unique<Kernel>();
  plan.kernel->name = signature.name;
  plan.kernel->file = entry.position.file;
  plan.kernel->line = entry.position.line;
  plan.kernel->sites = code.sites;
  for (const ptx::Statement& statement : entry.function->body) {
    const auto* declaration = std::get_if<ptx::Declaration>(&statement);
    if (declaration == nullptr || declaration->variables.front().space != ptx::StateSpace::Local) continue;
    plan.kernel->declared_local_bytes += static_cast<std::uint32_t>(declaration->variables.front().bytes());
  }
  describe_parameters(plan, *entry.function, signature, names);
  describe_effects(plan, code, relocatable);
  return plan;
}

VariablePlan describe_variable(const ptx::Variable& variable, ptx::SourcePosition near, const SourceNames& names) {
  VariablePlan plan;
  plan.symbol = variable.name;
  plan.managed = variable.is_managed;
  plan.array = std::make_unique<Array>();
  Array& array = *plan.array;
  array.space = ptx::event_space(variable.space);
  array.bytes = variable.bytes();
  if (array.space == Space::Local) {
    // The compiler packs all of a function's local arrays into one variable, and their names are lost. But one that
    // fills it must be all there is.
    array.name = "local memory";
    if (const auto only = names.local_array(near.file, near.line, array.bytes)) {
      array.name = only->first;
      only->second.describe(array);
    }
    return plan;
  }
  array.name = variable.name.starts_with("$str") ? "string literal" : variable_name_of(variable.name);
  if (const std::optional<Declared> declared = names.variable(near.file, near.line, array.name))
    declared->describe(array);
  return plan;
}

}  // namespace wg::instrument
