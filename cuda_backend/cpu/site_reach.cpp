#include "cuda_backend/cpu/site_reach.h"

#include <algorithm>

#include "cuda_backend/engine/memory/site_bounds.h"

namespace wg::engine::cpu {

std::vector<Reach> reach_of(const KernelPlan& plan, void* const* arguments, const Program& program,
                            const LoadedModule& module, const MemoryMap& memory) {
  const auto reach_from = [&](const OriginPlan& origin) -> Reach {
    if (origin.parameter >= 0) {
      const auto [allocation, confines] = target_of(plan, arguments, origin.parameter, memory);
      return allocation != nullptr ? Reach{Space::Global, allocation->base, allocation->bytes, confines} : Reach{};
    }
    if (origin.space == Space::Global) {
      const std::optional<VariablePlace> place = module.find_variable(origin.symbol);
      // Several files may each have a variable of that name.
      return place ? Reach{Space::Global, place->address, place->bytes, module.plan().units.size() == 1} : Reach{};
    }
    // The compiler keeps all of a function's local arrays in one variable.
    if (origin.space == Space::Local)
      return {Space::Local, origin.offset, origin.bytes, origin.symbol.starts_with("__local_depot")};
    if (std::ranges::count(plan.variables, origin.symbol, &VariablePlan::symbol) != 1) return {};
    const auto variable = std::ranges::find(plan.variables, origin.symbol, &VariablePlan::symbol);
    return {origin.space, program.variable_addresses.at(variable - plan.variables.begin()) + origin.offset,
            origin.bytes != 0 ? origin.bytes : kWindowBytes, true};
  };
  std::vector<Reach> reach;
  reach.reserve(plan.origins.size());
  for (const OriginPlan& origin : plan.origins)
    reach.push_back(origin.space != Space::None ? reach_from(origin) : Reach{});
  return reach;
}

}  // namespace wg::engine::cpu
