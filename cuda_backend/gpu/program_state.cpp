#include "cuda_backend/gpu/program_state.h"

#include <utility>

#include "cuda_backend/engine/memory/launch_arrays.h"
#include "cuda_backend/engine/memory/launch_memory.h"
#include "cuda_backend/engine/waits.h"
#include "cuda_backend/gpu/driver/driver_queries.h"
#include "cuda_backend/gpu/replay/kernel_runner.h"

namespace wg::engine::gpu {

ProgramState::ProgramState(Libraries linked)
    : libraries(linked), surface_arrays{.is_complete = linked == Libraries::None} {
  if (linked != Libraries::None) pending.note_unseen_work();
}

bool ProgramState::is_on_first_device() const {
  const CUdevice current = driver.current_device();
  return !first_device || current == *first_device;
}

void ProgramState::follow_context() {
  CUcontext current = nullptr;
  driver.check(driver.context_current(&current));
  if (std::exchange(context, current) == current) return;
  driver.spare_buffers.clear();
  driver.spare_streams.clear();
  twins.forget();
}

void ProgramState::forget_context(CUdevice of_device) {
  clock.reset();
  memory = {};
  unwritten = {};
  variables.clear();
  std::erase_if(surface_arrays.extents, [&](const auto& entry) { return entry.second.device == of_device; });
  pending.clear();
  twins.forget();
  context = nullptr;
  driver.own_buffers.clear();
}

MemoryMap ProgramState::memory_for(const KnownKernel& kernel, const LaunchRequest& request) {
  if (!variables.contains(kernel.module)) {
    const auto located = variables.emplace(kernel.module, locate_variables(driver, *kernel.module, request.function));
    driver.own_buffers.insert(control_address(driver, request.function));
    for (const Allocation& variable : located.first->second) memory.add(variable);
  }
  // What the driver tells of is known for this launch only, since the hook would not see it being freed.
  MemoryMap part = launch_memory(*kernel.plan, request.arguments, memory, *first_device);
  for (const ArgumentWord& word : possible_pointers(*kernel.plan, request.arguments)) {
    if (part.find(word.value) == nullptr) discover(part, driver, word.value);
  }
  return part;
}

bool ProgramState::may_wait(const KnownKernel& kernel, const LaunchRequest& request) const {
  return kernel.plan != nullptr && WaitDetector(*kernel.plan, request.arguments, memory, 0).is_made_to_wait();
}

}  // namespace wg::engine::gpu
