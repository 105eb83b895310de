#include "cuda_backend/cpu/runtime/kernel_facts.h"

#include <array>
#include <charconv>

#include "cuda_backend/cpu/decode/runtime_functions.h"
#include "cuda_backend/cpu/decode/symbols.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::engine::cpu {
namespace {

/// Lays a variable out after `end`, which it moves, and returns its offset.
std::uint64_t append(std::uint64_t& end, const ptx::Variable& variable) {
  const std::uint64_t offset = aligned_for(variable, end);
  end = offset + variable.bytes();
  return offset;
}

/// ".maxntid 16, 16" gives 16 × 16 × 1.
Dim3 sizes_in(std::string_view directive) {
  std::array<std::uint32_t, 3> sizes{1, 1, 1};
  std::size_t at = 0;
  for (std::uint32_t& size : sizes) {
    at = std::min(directive.find_first_of("0123456789", at), directive.size());
    at = std::from_chars(directive.data() + at, directive.data() + directive.size(), size).ptr - directive.data();
  }
  return {sizes[0], sizes[1], sizes[2]};
}

KernelFacts facts_of(const ptx::Function& kernel) {
  KernelFacts facts;
  for (const ptx::Tuning& tuning : kernel.tuning) {
    if (tuning.name == ".maxntid" || tuning.name == ".reqntid") facts.bound_threads = sizes_in(tuning.text).volume();
    if (tuning.name == ".reqnctapercluster") facts.cluster = sizes_in(tuning.text);
    if (tuning.name == ".maxclusterrank") facts.bound_cluster_blocks = sizes_in(tuning.text).x;
    if (tuning.name == ".explicitcluster") facts.needs_cluster = true;
  }
  std::uint64_t end = 0;
  for (const ptx::Variable& parameter : kernel.parameters) {
    facts.parameters.push_back({append(end, parameter), parameter.bytes()});
  }
  return facts;
}

}  // namespace

std::map<std::string, KernelFacts> read_kernel_facts(const ModulePlan& module) {
  std::map<std::string, KernelFacts> kernels;
  std::uint64_t constant_bytes = 0;
  for (const UnitPlan& unit : module.units) {
    const ptx::Module code = ptx::parse(unit.ptx);
    for (const ptx::Function& function : code.functions) {
      if (function.is_kernel) kernels.emplace(function.name, facts_of(function));
    }
    for (const ptx::Declaration& declaration : code.declarations) {
      for (const ptx::Variable& variable : declaration.variables) {
        if (variable.space == ptx::StateSpace::Constant && !variable.is_extern) append(constant_bytes, variable);
      }
    }
  }
  const bool calls_runtime = std::ranges::any_of(
      module.units, [](const UnitPlan& unit) { return unit.ptx.find(kRuntimePrefix) != std::string::npos; });
  for (auto& [symbol, facts] : kernels) {
    facts.constant_bytes = constant_bytes;
    facts.module_calls_runtime = calls_runtime;
  }
  return kernels;
}

}  // namespace wg::engine::cpu
