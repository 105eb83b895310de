#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"

#include "cuda_backend/cpu/runtime/allocations.h"

namespace wg::engine::cpu {

MemoryWork allocation_work(Runtime& runtime, std::uint64_t bytes) {
  require(bytes > 0);
  const auto base = std::make_shared<const std::uint64_t>(address_of(allocate(runtime, bytes, MemoryKind::Device)));
  runtime.context().graph_memory[*base] = {base};
  return {base};
}

MemoryWork freeing_work(Runtime& runtime, const void* pointer) {
  const auto found = runtime.context().graph_memory.find(address_of(pointer));
  if (found == runtime.context().graph_memory.end())
    fail(cudaErrorInvalidValue, "A graph can only free memory that a graph allocates.");
  std::shared_ptr<const std::uint64_t> base = found->second.nodes.lock();
  if (!base) found->second.nodes = base = std::make_shared<const std::uint64_t>(found->first);
  return {base, true};
}

void note_in_use(Runtime& runtime, std::uint64_t base, bool is_in_use) {
  runtime.context().graph_memory.at(base).is_in_use = is_in_use;
}

void release_graph_memory(Runtime& runtime) {
  std::erase_if(runtime.context().graph_memory, [&](const auto& entry) {
    if (entry.second.is_in_use || !entry.second.nodes.expired()) return false;
    runtime.host().dropped(entry.first);
    release(runtime, *runtime.memory().find(entry.first));
    return true;
  });
}

}  // namespace wg::engine::cpu
