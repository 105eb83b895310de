#include "cuda_backend/engine/memory/array_shaper.h"

#include "core/analysis/arrays/array_shapes.h"

namespace wg::engine {
namespace {

/// A program that allocates anew for every launch must not fill the engine's memory.
constexpr std::size_t kMostRememberedShapes = 4096;

void inherit_shape(Array& array, const Array& from) {
  if (array.bytes != from.bytes || array.element_bytes != from.element_bytes) return;
  array.extents = from.extents;
  array.row_bytes = from.row_bytes;
  array.slice_bytes = from.slice_bytes;
  array.channels = from.channels;
}

}  // namespace

void ArrayShaper::shape(LaunchArrays& arrays, const KernelPlan& plan, const LaunchBegin& launch,
                        std::span<const BlockTrace* const> traces) {
  arrays.carve(launch.grid, launch.block);
  std::vector<Array> shaped = arrays.list();
  const auto remembered = [&](std::size_t index) -> const Remembered* {
    const auto found = by_memory_.find({shaped[index].base, arrays.allocation_number(index)});
    return shaped[index].space == Space::Global && found != by_memory_.end() ? &found->second : nullptr;
  };
  for (std::size_t index = 0; index < shaped.size(); ++index) {
    Array& array = shaped[index];
    if (!array.extents.empty()) continue;
    const auto role = by_role_.find({launch.kernel, array.name});
    if (const Remembered* memory = remembered(index); memory != nullptr && memory->launch == launch.launch) {
      inherit_shape(array, memory->array);
    } else if (traces.empty() && role != by_role_.end() && role->second.grid == launch.grid &&
               role->second.block == launch.block && role->second.arguments == launch.arguments) {
      inherit_shape(array, role->second.array);
    }
  }
  shape_arrays(shaped, {&launch,
                        plan.kernel->sites,
                        {traces.begin(), traces.end()},
                        plan.kernel->parameters,
                        arrays.written_shapes(launch.grid, launch.block)});
  if (by_memory_.size() > kMostRememberedShapes) by_memory_.erase(by_memory_.begin());
  for (std::size_t index = 0; index < shaped.size(); ++index) {
    Array& array = shaped[index];
    if (const Remembered* memory = remembered(index); memory != nullptr && array.extents.empty())
      inherit_shape(array, memory->array);
    // A trial's shape of a launch may be a wrong one.
    if (array.extents.empty() || launch.launch >= kFirstTrial) continue;
    if (!traces.empty()) by_role_[{launch.kernel, array.name}] = {launch.grid, launch.block, launch.arguments, array};
    if (array.space == Space::Global)
      by_memory_[{array.base, arrays.allocation_number(index)}] = {launch.launch, array};
  }
  arrays.replace(std::move(shaped));
}

}  // namespace wg::engine
