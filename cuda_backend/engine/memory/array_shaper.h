// Gives the arrays of a run's launches their shapes, and keeps those for launches that show none themselves.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine {

class ArrayShaper {
 public:
  /// Without traces, an array has the shape that it had in a launch like this one. One that shows no shape in this
  /// launch keeps that of its memory. A twin's arrays may follow those of its launch, and then get the same shapes.
  void shape(LaunchArrays& arrays, const KernelPlan& plan, const LaunchBegin& launch,
             std::span<const BlockTrace* const> traces);

 private:
  /// The base and number of an allocation.
  using MemoryKey = std::pair<std::uint64_t, std::uint32_t>;
  /// A kernel, and the name of one of its arrays.
  using RoleKey = std::pair<std::uint32_t, std::string>;

  /// As the last launch with traces had it.
  struct Role {
    Dim3 grid;
    Dim3 block;
    std::vector<std::string> arguments;
    Array array;
  };

  struct Remembered {
    std::uint32_t launch = 0;
    Array array;
  };

  std::map<MemoryKey, Remembered> by_memory_;
  std::map<RoleKey, Role> by_role_;
};

}  // namespace wg::engine
