// The device memory that nothing has written since it was allocated. In doubt, memory counts as written.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cuda_backend/engine/memory/byte_ranges.h"
#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// By site: the address just past the highest global byte that it wrote in a launch; 0 if it wrote none.
using StoreEnds = std::span<const std::uint64_t>;

class UnwrittenMemory {
 public:
  /// Not for memory that the host can write without a call.
  void note_allocated(std::uint64_t base, std::uint64_t bytes);
  /// Freeing does as well.
  void note_written(std::uint64_t address, std::uint64_t bytes);
  /// After a kernel that was not watched.
  void note_unknown_work() { ends_by_begin_.clear(); }
  /// After a kernel that wrote to the allocations `written`. Where `touches` does not have all the bytes of one, that
  /// counts as written up to the highest byte that was.
  void note_launch(const KernelPlan& plan, std::span<const Allocation> written, StoreEnds ends, const Touches& touches);

  /// The unwritten parts of a range, in order.
  [[nodiscard]] std::vector<ByteRange> within(std::uint64_t address, std::uint64_t bytes) const;
  /// From the first of those to the last.
  [[nodiscard]] ByteRange hull_within(std::uint64_t address, std::uint64_t bytes) const;
  [[nodiscard]] bool has_some_of(std::uint64_t address, std::uint64_t bytes) const {
    return hull_within(address, bytes).bytes() > 0;
  }

 private:
  std::map<std::uint64_t, std::uint64_t> ends_by_begin_;
};

/// The site that wrote the highest byte of an allocation. Empty if none did, or if that is not sure because a site may
/// have written to several.
[[nodiscard]] std::optional<std::uint32_t> highest_store(const KernelPlan& plan, const Allocation& allocation,
                                                         StoreEnds ends);

}  // namespace wg::engine
