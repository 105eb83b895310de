// Names the memory that a launch uses.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// A word of a kernel's arguments that may be a pointer.
struct ArgumentWord {
  std::size_t parameter = 0;
  std::uint64_t value = 0;
};

[[nodiscard]] std::vector<ArgumentWord> possible_pointers(const KernelPlan& plan, void* const* arguments);

/// LaunchBegin::arguments.
[[nodiscard]] std::vector<std::string> argument_texts(const KernelPlan& plan, void* const* arguments,
                                                      const MemoryMap& memory);

/// The list only grows, so an index into it stays good.
class LaunchArrays {
 public:
  /// Starts with what the arguments point into.
  LaunchArrays(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory);

  [[nodiscard]] const std::vector<Array>& list() const { return arrays_; }
  [[nodiscard]] std::optional<std::uint32_t> index_of(std::uint64_t base) const;

  /// Lists an allocation that the kernel reached some other way, up to a limit.
  void add(const Allocation& allocation);

  /// Lists a shared, constant or local variable that lies at `address` of its space; of one that holds several local
  /// arrays, each of those.
  void add_variable(Array array, std::uint64_t address, std::uint64_t dynamic_shared_bytes);

 private:
  std::vector<Array> local_arrays_;
  std::vector<Array> arrays_;
  std::map<std::uint64_t, std::uint32_t> global_by_base_;
};

}  // namespace wg::engine
