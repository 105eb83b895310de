#include "cuda_backend/engine/memory/array_shaper.h"

#include <algorithm>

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

bool ArrayShaper::knows(const LaunchBegin& launch) const {
  const auto model = by_kernel_.find(launch.kernel);
  return model != by_kernel_.end() && model->second.grid == launch.grid && model->second.block == launch.block;
}

/// Null unless those arguments that were its sizes are the same again. Others, such as a time, may differ.
const Array* ArrayShaper::like_model(const Array& array, const LaunchBegin& launch) const {
  if (!knows(launch)) return nullptr;
  const Model& model = by_kernel_.at(launch.kernel);
  const auto like = std::ranges::find(model.arrays, array.name, &Array::name);
  if (like == model.arrays.end() || model.arguments.size() != launch.arguments.size()) return nullptr;
  for (std::size_t i = 0; i < model.arguments.size(); ++i) {
    const auto was_this = [&](std::uint64_t extent) { return std::to_string(extent) == model.arguments[i]; };
    if (model.arguments[i] != launch.arguments[i] && std::ranges::any_of(like->extents, was_this)) return nullptr;
  }
  return &*like;
}

void ArrayShaper::guess(LaunchArrays& arrays, const KernelPlan& plan, const LaunchBegin& launch,
                        std::span<const BlockTrace* const> traces) const {
  arrays.carve(launch.grid, launch.block);
  std::vector<Array> shaped = arrays.list();
  const auto remembered = [&](std::size_t index) -> const Remembered* {
    const auto found = by_memory_.find({shaped[index].base, arrays.allocation_number(index)});
    return shaped[index].space == Space::Global && found != by_memory_.end() ? &found->second : nullptr;
  };
  for (std::size_t index = 0; index < shaped.size(); ++index) {
    Array& array = shaped[index];
    if (!array.extents.empty()) continue;
    if (const Remembered* memory = remembered(index); memory != nullptr && memory->launch == launch.launch) {
      inherit_shape(array, memory->array);
    } else if (const Array* like = traces.empty() ? like_model(array, launch) : nullptr) {
      inherit_shape(array, *like);
    }
  }
  shape_arrays(shaped, {&launch,
                        plan.kernel->sites,
                        {traces.begin(), traces.end()},
                        plan.kernel->parameters,
                        arrays.written_shapes(launch.grid, launch.block)});
  for (std::size_t index = 0; index < shaped.size(); ++index) {
    if (const Remembered* memory = remembered(index); memory != nullptr && shaped[index].extents.empty())
      inherit_shape(shaped[index], memory->array);
  }
  arrays.replace(std::move(shaped));
}

void ArrayShaper::shape(LaunchArrays& arrays, const KernelPlan& plan, const LaunchBegin& launch,
                        std::span<const BlockTrace* const> traces) {
  guess(arrays, plan, launch, traces);
  // A trial's shape of a launch may be a wrong one.
  if (launch.launch >= kFirstTrial) return;
  if (!traces.empty() && !plan.twin)
    by_kernel_[launch.kernel] = {launch.grid, launch.block, launch.arguments, arrays.list()};
  for (std::size_t index = 0; index < arrays.list().size(); ++index) {
    const Array& array = arrays.list()[index];
    if (array.space != Space::Global || array.extents.empty()) continue;
    if (by_memory_.size() == kMostRememberedShapes) by_memory_.erase(by_memory_.begin());
    by_memory_[{array.base, arrays.allocation_number(index)}] = {launch.launch, array};
  }
}

}  // namespace wg::engine
