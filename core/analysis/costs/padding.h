// Looks for the padding that would remove a bank conflict, by costing the traced addresses again.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/analysis/costs/request_cost.h"

namespace wg {

struct Padding {
  std::uint64_t row_elements = 0;    ///< The row before padding.
  std::uint64_t extra_elements = 0;  ///< Added to each row.
  std::uint64_t wavefronts = 0;      ///< What the request would then cost.
  bool is_of_strides = false;        ///< The array declares no rows, and the row is the distance between two lanes.
  bool conflicts_remain = false;     ///< In any of the warps' requests to the array.
};

/// The least padding that makes `request` cheaper, and all of the warps' requests to `array` together cheapest.
/// An array without rows (`row_elements` 0) is padded after every 128 bytes, or after each lane's part if that does
/// better.
[[nodiscard]] std::optional<Padding> find_padding(const Kernel& kernel, std::span<const WarpTrace> warps,
                                                  const Request& request, const Array& array,
                                                  std::uint64_t row_elements);

}  // namespace wg
