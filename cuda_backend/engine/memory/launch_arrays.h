// Names the memory that a launch uses.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/arrays/array_shapes.h"
#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// A word of a kernel's arguments that may be a pointer.
struct ArgumentWord {
  std::size_t parameter = 0;
  std::uint64_t value = 0;
  std::size_t offset = 0;
};

[[nodiscard]] std::vector<ArgumentWord> possible_pointers(const KernelPlan& plan, void* const* arguments);

/// LaunchBegin::arguments.
[[nodiscard]] std::vector<std::string> argument_texts(const KernelPlan& plan, void* const* arguments,
                                                      const MemoryMap& memory);

/// Copies bytes of a global or constant array, from `offset` past its base. Returns false if it cannot.
using ReadArray = std::function<bool(const Array& array, std::uint64_t offset, std::span<std::byte> into)>;

/// The list only grows, so an index into it stays good.
class LaunchArrays {
 public:
  /// Starts with what the arguments point into. `plan` must outlive this.
  LaunchArrays(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory);

  [[nodiscard]] const std::vector<Array>& list() const { return arrays_; }
  /// Rises with every change of the list. 0 while that is empty.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] std::optional<std::uint32_t> index_of(std::uint64_t base) const;
  /// Allocation::number; 0 for what is no allocation.
  [[nodiscard]] std::uint32_t allocation_number(std::size_t index) const { return sources_[index].number; }

  /// Lists an allocation that the kernel reached some other way, up to a limit.
  void add(const Allocation& allocation);

  /// Lists a shared, constant or local variable that lies at `address` of its space; of one that holds several local
  /// arrays, each of those.
  void add_variable(Array array, std::uint64_t address, std::uint64_t dynamic_shared_bytes);

  /// Names the listed allocations that have no name after the pointers that lead to them, in structs and tables.
  void follow_pointers(const ReadArray& read);
  /// Lists the arrays that the kernel carves from the listed shared ones, unless they are listed already.
  void carve(Dim3 grid, Dim3 block);
  [[nodiscard]] std::vector<WrittenShape> written_shapes(Dim3 grid, Dim3 block) const;
  /// With the same arrays in the same order, of which more is known.
  void replace(std::vector<Array> arrays);

 private:
  /// How an array came to be listed.
  struct Source {
    std::uint32_t number = 0;
    /// The one of KernelPlan.pointers that leads to it, or -1.
    std::int32_t pointer = -1;
    bool is_nameless = false;
    /// It is the dynamic shared memory.
    bool is_dynamic = false;
    Pitch pitch;
  };

  /// `ordinal` counts the pointers of a struct from 1, and is 0 if it has no others.
  void list_argument(const ArgumentWord& word, int ordinal, const Allocation& allocation);
  void list(Array array, Source source);
  void list_allocation(Array array, const Allocation& allocation, Source source);
  /// Gives the memory of a listed allocation this description.
  void place(std::size_t index, Array array);
  /// Its name as in CarvePlan.
  [[nodiscard]] std::string_view variable_of(std::size_t index) const;
  void follow_pointers_in(std::size_t index, const ReadArray& read);

  const KernelPlan* plan_;
  /// The bytes of each.
  std::vector<std::string> arguments_;
  std::vector<Array> arrays_;
  std::vector<Source> sources_;
  std::map<std::uint64_t, std::uint32_t> global_by_base_;
  std::uint64_t revision_ = 0;
};

}  // namespace wg::engine
