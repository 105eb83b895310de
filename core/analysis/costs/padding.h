// Looks for the padding that would remove a bank conflict, by costing the traced addresses again.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/costs/lane_copy.h"
#include "core/analysis/costs/request_cost.h"

namespace wg {

/// Enough of some warps' requests to one shared array to try another layout on.
struct ArrayRequests {
  const Array* array = nullptr;
  std::vector<Request> requests;
  Tally cost;
  bool is_of_one_warp = false;
  /// Its rows must then be evenly spaced, by a multiple of 16 bytes.
  bool is_used_by_wmma = false;
  /// The kernel has bulk copies or a warpgroup's products, which know no padding and only their own swizzles.
  bool may_be_laid_out_by_machine = false;
};

/// `array` has its shape, and must outlive the result.
[[nodiscard]] ArrayRequests requests_to(const Array& array, const Kernel& kernel, std::span<const WarpTrace> warps);

/// The same shared request if each byte of the array lay at the offset that `move` gives for its own.
template <class Move>
[[nodiscard]] Request laid_out(Request request, const Array& array, Move move) {
  for (std::uint64_t& address : request.addresses) {
    if (address - array.base < array.bytes) address = array.base + move(address - array.base);
  }
  if (request.copy) {
    auto copy = std::make_shared<LaneCopy>(*request.copy);
    copy->shared = request.addresses;
    request.copy = std::move(copy);
  }
  return request;
}

struct Padding {
  std::uint64_t row_elements = 0;    ///< The row before padding.
  std::uint64_t extra_elements = 0;  ///< Added to each row.
  std::uint64_t wavefronts = 0;      ///< What the request would then cost.
  bool is_of_strides = false;        ///< The array declares no rows, and the row is the distance between two lanes.
  bool conflicts_remain = false;     ///< In any of the warps' requests to the array.
};

/// The least padding that makes `request` cheaper, and all requests together cheapest. An array without rows is padded
/// after every 128 bytes, or after each lane's part if that does better.
[[nodiscard]] std::optional<Padding> find_padding(const ArrayRequests& all, const Site& site, const Request& request);

}  // namespace wg
