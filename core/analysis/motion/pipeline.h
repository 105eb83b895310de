// What a block's asynchronous copies do to its shared memory over time: which buffers they fill, and when each is in
// flight and in use. It is read from the trace, and says nothing of whether the waits suffice.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/lanes.h"

namespace wg {

/// Times are places in the order of the block's events.
struct Pipeline {
  struct Stretch {
    std::size_t first = 0;
    std::size_t last = 0;

    [[nodiscard]] bool holds(std::size_t time) const { return first <= time && time <= last; }
  };

  /// The bytes of one array that one fill was the first to write.
  struct Buffer {
    std::optional<std::size_t> array;
    std::uint64_t first_byte = 0;
    std::uint64_t bytes = 0;
  };

  /// The copies into one buffer that are waited for together.
  struct Fill {
    std::size_t buffer = 0;
    /// Counts the waits from 0. Fills that share one have the same.
    std::size_t turn = 0;
    /// In which its copies start.
    Stretch filling;
    /// The last warp's wait for it, if the trace has one.
    std::optional<std::size_t> awaited;
    /// From the first read of its bytes to the last.
    std::optional<Stretch> use;
    /// Whether it is read before any warp has waited for it.
    bool is_used_early = false;
  };

  /// By address.
  std::vector<Buffer> buffers;
  /// In the order in which they start.
  std::vector<Fill> fills;

  /// `order` has all events of the trace.
  [[nodiscard]] static Pipeline of(const Kernel& kernel, std::span<const Array> arrays, const BlockTrace& trace,
                                   std::span<const EventId> order);

  /// The most later turns that have started before one is used for the last time.
  [[nodiscard]] std::size_t turns_ahead() const;
};

}  // namespace wg
