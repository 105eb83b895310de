// Global memory lies elsewhere in each run. This puts one run's addresses in another's terms.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg::app {

/// The index among `others` of the array that is `arrays[index]` in another run.
[[nodiscard]] std::optional<std::uint32_t> counterpart(std::span<const Array> arrays, std::uint32_t index,
                                                       std::span<const Array> others);

class AddressMoves {
 public:
  /// Both are the arrays of one launch.
  AddressMoves(std::span<const Array> from, std::span<const Array> to);

  /// A bad access moves with the nearest array, so that it misses by as much.
  [[nodiscard]] std::uint64_t of_access(std::uint64_t address) const;
  /// Eight bytes that are known to be a pointer, which may be into another space, or a little outside its array.
  [[nodiscard]] std::uint64_t of_pointer(std::uint64_t address) const;

  void move(std::vector<Array>& arrays) const;
  /// With `twin`, which may be null, the trace is one of its own, and pointer variables move too.
  void move(BlockTrace& trace, std::span<const Site> sites, const Twin* twin) const;

 private:
  struct Move {
    std::uint64_t base = 0;
    std::uint64_t bytes = 0;
    std::uint64_t by = 0;
  };

  /// With the nearest array, if that is less than `reach` bytes away.
  [[nodiscard]] std::uint64_t moved(std::uint64_t address, std::uint64_t reach) const;

  std::vector<Move> moves_;
};

}  // namespace wg::app
