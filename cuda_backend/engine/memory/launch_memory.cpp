#include "cuda_backend/engine/memory/launch_memory.h"

#include <cstring>

#include "core/analysis/opcodes/opcode.h"
#include "core/trace/site_traits.h"
#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine {
namespace {

bool follows_other_pointers(const KernelPlan& plan) {
  for (std::uint32_t site = 0; site < plan.origins.size(); ++site) {
    if (plan.kernel->sites[site].kind == SiteKind::BulkCopy) return true;
    if (may_be_global(plan, site) && plan.origins[site].space == Space::None) return true;
  }
  return false;
}

/// Then what a run without probes reaches may depend on its data, and on the order of its blocks.
bool may_load_pointers(const KernelPlan& plan) {
  return std::ranges::any_of(plan.kernel->sites, [](const Site& site) {
    // A tensor map holds a pointer.
    if (site.kind == SiteKind::BulkCopy) return true;
    return traits_of(site).reads && site.component_bytes >= sizeof(void*) && site.value_type != ValueType::Float;
  });
}

}  // namespace

MemoryMap launch_memory(const KernelPlan& plan, void* const* arguments, const MemoryMap& whole, int device) {
  MemoryMap memory(whole, device);
  if (plan.hidden_writes ||
      (follows_other_pointers(plan) && (whole.by_base().size() <= kFewAllocations || may_load_pointers(plan))))
    memory.take_all();
  for (const ArgumentWord& word : possible_pointers(plan, arguments)) memory.take(word.value);
  return memory;
}

std::uint64_t pointer_argument(void* const* arguments, std::size_t parameter) {
  std::uint64_t address = 0;
  std::memcpy(&address, arguments[parameter], sizeof address);
  return address;
}

const Allocation* allocation_at(const KernelPlan& plan, std::uint32_t site, void* const* arguments,
                                const MemoryMap& memory) {
  const std::int32_t parameter = plan.origins[site].parameter;
  return parameter >= 0 ? memory.find(pointer_argument(arguments, parameter)) : nullptr;
}

bool may_write(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory, const Allocation& allocation) {
  for (std::uint32_t site = 0; site < plan.origins.size(); ++site) {
    const Site& described = plan.kernel->sites[site];
    if (described.kind == SiteKind::BulkCopy && copy_destination(described) == Space::Global) return true;
    if (!traits_of(described).writes || !may_be_global(plan, site)) continue;
    if (!plan.origins[site].symbol.empty()) {
      if (allocation.variable != nullptr) return true;
      continue;
    }
    const Allocation* target = allocation_at(plan, site, arguments, memory);
    if (target == nullptr || target->base == allocation.base) return true;
  }
  return plan.hidden_writes;
}

}  // namespace wg::engine
