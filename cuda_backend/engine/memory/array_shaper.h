// Gives the arrays of a run's launches their shapes, and keeps those for launches that show none themselves.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine {

class ArrayShaper {
 public:
  /// Without traces, an array has the shape that it had in a launch like this one. One that shows no shape in this
  /// launch keeps that of its memory. A twin's arrays may follow those of its launch, and then get the same shapes.
  void shape(LaunchArrays& arrays, const KernelPlan& plan, const LaunchBegin& launch,
             std::span<const BlockTrace* const> traces);
  /// The same, but nothing is remembered.
  void guess(LaunchArrays& arrays, const KernelPlan& plan, const LaunchBegin& launch,
             std::span<const BlockTrace* const> traces) const;
  /// Whether the kernel's last launch with traces had this grid and block.
  [[nodiscard]] bool knows(const LaunchBegin& launch) const;

 private:
  /// The base and number of an allocation.
  using MemoryKey = std::pair<std::uint64_t, std::uint32_t>;

  /// A kernel's last launch with traces.
  struct Model {
    Dim3 grid;
    Dim3 block;
    std::vector<std::string> arguments;
    std::vector<Array> arrays;
  };

  struct Remembered {
    std::uint32_t launch = 0;
    Array array;
  };

  [[nodiscard]] const Array* like_model(const Array& array, const LaunchBegin& launch) const;

  std::map<MemoryKey, Remembered> by_memory_;
  std::map<std::uint32_t, Model> by_kernel_;
};

}  // namespace wg::engine
