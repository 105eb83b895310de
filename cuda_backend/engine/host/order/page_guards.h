// Takes pages from the host while the GPU may be using them, so that host code which touches one gets a signal.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "cuda_backend/engine/host/order/pending_uses.h"

namespace wg::engine {

/// Not thread-safe, but for are_up().
class PageGuards {
 public:
  /// The whole pages that hold the bytes, and those that lie within them.
  [[nodiscard]] static ByteRange pages_around(ByteRange bytes);
  [[nodiscard]] static ByteRange pages_within(ByteRange bytes);

  /// Pages that the GPU only reads can still be read.
  void raise(const PendingUses& uses);
  void lower();
  /// Lets the host use the pages of these bytes until the next raise().
  void open(ByteRange bytes);

  [[nodiscard]] bool are_up() const { return are_up_; }
  /// Whether the last raise() has taken its page. Another thread may have lowered them since this one got its signal.
  [[nodiscard]] bool has_taken(std::uint64_t address) const;

 private:
  std::vector<ByteRange> taken_;
  std::atomic<bool> are_up_ = false;
};

}  // namespace wg::engine
