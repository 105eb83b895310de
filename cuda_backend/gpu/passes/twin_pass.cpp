#include "cuda_backend/gpu/passes/twin_pass.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cuda_backend/gpu/driver/driver_queries.h"
#include "cuda_backend/gpu/passes/trace_pass.h"
#include "cuda_backend/gpu/passes/unknown_memory.h"

namespace wg::engine::gpu {
namespace {

/// A twin may load what the optimised kernel has no need of. Each try finds at least one more allocation.
constexpr int kMaxTwinTries = 8;
/// A twin's frames hold all its variables, so a recursion gets this much more stack than the kernel's clones have.
constexpr std::size_t kTwinStackFactor = 4;

/// Whether what a block does can depend on other blocks in a program without races.
bool blocks_may_meet(const KernelPlan& plan, const LaunchRequest& request) {
  for (std::uint32_t index = 0; index < plan.kernel->sites.size(); ++index) {
    const Site& site = plan.kernel->sites[index];
    if (site.kind == SiteKind::Fence || (site.kind == SiteKind::Atomic && may_be_global(plan, index))) return true;
  }
  const auto polls = [](const WaitPlan& wait) { return !wait.polls.empty(); };
  return std::ranges::any_of(plan.waits, polls) || request.is_cooperative() || request.has_clusters();
}

/// The compiler numbers those that it makes up in its own way for each build.
bool is_same_variable(const VariablePlan& twins, const VariablePlan& programs) {
  return twins.symbol == programs.symbol && twins.array->bytes == programs.array->bytes &&
         !twins.symbol.starts_with("$") && !twins.symbol.starts_with("__unnamed");
}

std::vector<probes::VariableLink> links_of(const TwinSubject& subject, const TwinModule& twin, const ModulePlan& plan) {
  std::map<const Array*, std::uint64_t> addresses;
  for (const auto& [base, allocation] : subject.memory->by_base()) addresses[allocation.variable] = base;
  for (const Allocation& allocation : twin.variables()) addresses[allocation.variable] = allocation.base;
  std::vector<probes::VariableLink> links;
  for (std::size_t unit = 0; unit < std::min(plan.units.size(), subject.module->units.size()); ++unit) {
    for (const VariablePlan& own : plan.units[unit].variables) {
      for (const VariablePlan& used : subject.module->units[unit].variables) {
        if (is_same_variable(own, used) && addresses.contains(used.array.get()))
          links.push_back({addresses.at(own.array.get()), addresses.at(used.array.get())});
      }
    }
  }
  return links;
}

void copy_constants(const KernelRunner& runner, const TwinModule& twin, const KernelPlan& plan) {
  for (const VariablePlan& variable : plan.variables) {
    if (variable.array->space != Space::Constant) continue;
    const std::optional<Allocation> to = module_variable(runner.driver(), twin.function(), variable.symbol);
    const std::optional<Allocation> from = module_variable(runner.driver(), runner.request().function, variable.symbol);
    if (to && from && to->bytes == from->bytes) runner.stream().copy(to->base, from->base, to->bytes);
  }
}

std::string clause_on(probes::TwinTrouble trouble) {
  switch (trouble) {
    case probes::TwinTrouble::None:
      break;
    case probes::TwinTrouble::StackTooDeep:
      return "its calls go deeper than its stack allows";
    case probes::TwinTrouble::UnknownFunction:
      return "it calls a function through a pointer that was made outside the launch";
  }
  return {};
}

}  // namespace

TwinResult run_twin_pass(KernelRunner& runner, const TwinSubject& subject, const TwinModule& twin,
                         const TwinRequest& request) {
  const Driver& driver = runner.driver();
  const KernelPlan& plan = request.module->kernels.at(0);
  const TraceRequest tracing{.blocks = request.blocks,
                             .cap = request.cap,
                             .runs_traced_only = !blocks_may_meet(runner.plan(), runner.request()),
                             .is_frequent = true};
  LaunchRequest launch = runner.request();
  launch.function = twin.function();
  copy_settings(driver, runner.request().function, twin.function());
  copy_constants(runner, twin, plan);

  const std::vector<probes::VariableLink> links = links_of(subject, twin, *request.module);
  const DeviceBuffer link_buffer(driver, links.size() * sizeof(probes::VariableLink));
  probes::Control control{};
  control.links = link_buffer.at<probes::VariableLink>();
  control.link_count = static_cast<std::uint32_t>(links.size());
  runner.stream().upload<probes::VariableLink>(control.links, links);

  // The driver also raises the limit by itself for a large frame, and would keep that memory from the program.
  const StackLimit stack(driver);
  if (plan.unbounded_stack) {
    std::size_t factor = kTwinStackFactor * (runner.plan().unbounded_stack ? 1 : kCloneStackFactor);
    while (factor > 1 && stack.multiply(factor) != CUDA_SUCCESS) factor /= 2;
    // The rest is for the frame of the function that finds it full, and for the probes.
    control.stack_bytes = static_cast<std::uint32_t>(stack.bytes() - stack.bytes() / 4);
  }

  const KernelRunner::Scope scope(runner, launch, plan, subject.timeout_seconds);
  MemoryMap memory = *subject.memory;
  for (int tries = 1;; ++tries) {
    runner.memory().save(memory);
    if (plan.hidden_writes) runner.memory().mark_all_written();
    MemoryMap reached = memory;
    for (const Allocation& variable : twin.variables()) reached.add(variable);
    LaunchArrays arrays(plan, launch.arguments, reached);
    for (const Array& array : subject.arrays->list()) {
      if (const Allocation* allocation = array.space == Space::Global ? memory.find(array.base) : nullptr)
        arrays.add(*allocation);
    }
    AccessGuard guard(runner, reached, arrays, *subject.device, subject.watchdog_ms);
    std::vector<BlockTrace> traces = run_trace_pass(runner, guard, tracing, control);
    if (tries < kMaxTwinTries && discover_memory(guard.faults(), memory, driver)) continue;
    guard.note_memory_use(arrays);
    return {std::move(arrays), std::move(traces), clause_on(guard.status().twin_trouble)};
  }
}

}  // namespace wg::engine::gpu
