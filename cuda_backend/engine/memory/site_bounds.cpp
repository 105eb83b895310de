#include "cuda_backend/engine/memory/site_bounds.h"

#include "core/text/regex.h"
#include "cuda_backend/engine/memory/launch_memory.h"

namespace wg::engine {

ParameterTarget target_of(const KernelPlan& plan, void* const* arguments, std::size_t parameter,
                          const MemoryMap& memory) {
  const std::uint64_t address = pointer_argument(arguments, parameter);
  const Allocation* allocation = memory.find(address);
  static const Regex kEnd("(.*_)?(end|last)|.*(End|Last)");
  const bool is_end = kEnd.matches(plan.parameters[parameter].pointee->name);
  // The driver may tell of one range of a program's in several pieces.
  const bool is_whole = allocation != nullptr && (allocation->number != 0 || allocation->variable != nullptr);
  return {allocation, is_whole && allocation->base == address && !is_end};
}

}  // namespace wg::engine
