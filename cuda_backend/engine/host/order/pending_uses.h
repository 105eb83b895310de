// The bytes that are used by work which the host has not waited for.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "core/analysis/costs/totals.h"
#include "cuda_backend/engine/host/order/stream_order.h"
#include "cuda_backend/engine/memory/byte_ranges.h"

namespace wg::engine {

struct PendingWorkFacts {
  OrderedWork order;
  SourceLine line;
  /// Such as "the launch of fill" or "the copy".
  std::string name;
  bool is_launch = false;
};

enum class UseKind { Reads, Writes, Updates, Frees };

/// What one piece of work does to one allocation.
struct PendingUse {
  std::shared_ptr<const PendingWorkFacts> work;
  std::uint64_t base = 0;
  UseKind kind = UseKind::Reads;
  /// In order, and not empty.
  std::vector<ByteRange> ranges;
  /// The whole pages around those on which the host can be caught; empty if there are none.
  ByteRange guarded;
};

struct Conflict {
  PendingUse other;
  std::uint64_t address = 0;
};

class PendingUses {
 public:
  /// Older ones are forgotten.
  static constexpr std::size_t kMost = 1024;

  /// The latest use that it conflicts with, and that nothing orders it with.
  [[nodiscard]] std::optional<Conflict> conflict_with(const PendingUse& use) const;
  /// The same for host code.
  [[nodiscard]] std::optional<Conflict> conflict_with(ByteRange bytes, bool writes) const;

  void add(PendingUse use);
  void forget_finished(const StreamOrder& order);
  /// Those of the work, and of all that it follows.
  void forget_before(const OrderedWork& work);
  void forget_allocation(std::uint64_t base);
  void clear() { uses_.clear(); }

  [[nodiscard]] const std::deque<PendingUse>& all() const { return uses_; }

 private:
  std::deque<PendingUse> uses_;
};

}  // namespace wg::engine
