// Plans as plain C++ values, and as bytes. plan.fbs documents the fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/trace/events.h"
#include "plan_generated.h"

namespace wg {

using VariablePlan = wire::VariablePlanT;
using ParameterPlan = wire::ParameterPlanT;
using OriginPlan = wire::OriginPlanT;
using WaitPlan = wire::WaitPlanT;
using wire::SpillPlan;
using wire::Term;
using wire::TermKind;
using PointerPlan = wire::PointerPlanT;
using CarvePlan = wire::CarvePlanT;
using IndexPlan = wire::IndexPlanT;
using KernelPlan = wire::KernelPlanT;
using FilePlan = wire::FilePlanT;
using UnitPlan = wire::UnitPlanT;
using ModulePlan = wire::ModulePlanT;
using ModuleRequest = wire::ModuleRequestT;
using PlannedModule = wire::PlannedModuleT;
using UnitCode = wire::UnitCodeT;
using ModuleFile = wire::ModuleFileT;
using DebugCode = wire::DebugCodeT;
using ModuleCode = wire::ModuleCodeT;
using HostLines = wire::HostLinesT;
using ProgramCode = wire::ProgramCodeT;

/// For a ModuleRequest, a PlannedModule, HostLines or a ProgramCode. Unpacking throws MalformedData.
template <class Table>
[[nodiscard]] std::string pack_table(const Table& table);
template <class Table>
[[nodiscard]] Table unpack_table(std::string_view bytes);

[[nodiscard]] inline bool may_be_global(const KernelPlan& plan, std::uint32_t site) {
  const Space space = plan.kernel->sites[site].space;
  const Space origin = plan.origins[site].space;
  return space == Space::Global || (space == Space::Generic && (origin == Space::None || origin == Space::Global));
}

}  // namespace wg
