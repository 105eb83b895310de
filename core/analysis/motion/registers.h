// The values that threads hold between their accesses: a running sum, and what they hand on by shuffles.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/motion/block_flow.h"

namespace wg {

/// The variable in which a thread gathers what it reads.
struct Accumulator {
  struct Change {
    std::uint32_t round = 0;
    std::uint64_t bits = 0;
  };

  std::uint32_t variable = 0;
  std::vector<Change> changes;
  /// Whether it grows by the product of two values each time, as the recorded numbers show.
  bool sums_products = false;

  /// Empty without a twin, and for a thread that keeps nothing of what it reads.
  [[nodiscard]] static std::optional<Accumulator> of(const BlockFlow& flow, std::uint32_t thread);
};

/// One thread's part in a shuffle.
struct Handover {
  /// The thread whose value it gets.
  std::uint32_t from = 0;
  Component type;
  std::uint64_t given = 0;
  /// What the thread holds in its place afterwards.
  std::optional<std::uint64_t> result;
  /// It moves the other half of a wide value, or a second value along the same way.
  bool is_repeat = false;
};

/// By thread, one for each of its shuffles.
[[nodiscard]] std::vector<std::vector<Handover>> handovers_of(const BlockFlow& flow);

[[nodiscard]] inline Component type_of(const Variable& variable) { return {variable.value_type, variable.bytes}; }

}  // namespace wg
