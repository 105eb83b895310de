// The rows of the launch list: launches, with repeated ones folded, and what the host did between them.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/trace/recording.h"

namespace wg::viz {

/// The launches first, first + period, and so on.
struct LaunchRow {
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  std::uint32_t period = 1;

  bool operator==(const LaunchRow&) const = default;

  [[nodiscard]] std::uint32_t last() const { return first + (count - 1) * period; }
  [[nodiscard]] bool holds(std::uint32_t launch) const {
    return launch >= first && launch <= last() && (launch - first) % period == 0;
  }
};

/// The host's calls after one launch, or all those among folded launches.
struct HostRow {
  std::uint32_t after = 0;
  bool is_folded = false;
  /// One for each kind of call, in the order in which the host first made them.
  std::vector<HostCall> sums;
};

using ListRow = std::variant<LaunchRow, HostRow>;

/// A kernel, or a cycle of a few, is folded once it has come three times running.
[[nodiscard]] std::vector<ListRow> list_rows(const Recording& recording);

/// "allocate in, out · copy in to GPU", or with `names` false "2 allocations · 1 copy to GPU".
[[nodiscard]] std::string host_row_text(const Recording& recording, const HostRow& row, bool names);
/// One line for each call, with its size, up to a limit.
[[nodiscard]] std::string host_row_details(const Recording& recording, const HostRow& row);

}  // namespace wg::viz
