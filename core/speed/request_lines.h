// The cache lines of a traced block's global and local requests, in the order in which the model makes them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/analysis/costs/request_cost.h"

namespace wg {

struct LineUse {
  /// An address over kLineBytes. Each warp's local memory has lines of its own.
  std::uint64_t line = 0;
  /// A bit for each.
  std::uint32_t sectors = 0;
};

struct LineRequest {
  EventId event;
  std::uint32_t site = 0;
  Request request;
  /// In order.
  std::vector<LineUse> lines;
};

/// Warps take turns, one event each, so that the order is the same for both engines. It stops after the round in which
/// `visit` returns false.
void visit_line_requests(const Kernel& kernel, const BlockTrace& trace,
                         const std::function<bool(const LineRequest&)>& visit);

/// The cycles that L1 takes for it. Like shared memory it has 32 banks, and it looks up four lines at a time.
[[nodiscard]] std::uint32_t l1_cycles_of(const LineRequest& request);

}  // namespace wg
