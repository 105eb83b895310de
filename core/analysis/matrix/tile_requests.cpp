#include "core/analysis/matrix/tile_requests.h"

#include <algorithm>
#include <bit>
#include <span>

namespace wg {
namespace {

TileOffset sum_of_offsets(std::span<const TileOffset> bits, std::uint32_t number, TileOffset sum = {}) {
  for (std::size_t bit = 0; bit < bits.size(); ++bit) {
    if ((number >> bit & 1U) == 0) continue;
    sum.strides += bits[bit].strides;
    sum.bytes += bits[bit].bytes;
  }
  return sum;
}

}  // namespace

TileOffset TileRequests::offset(std::size_t request, std::uint32_t lane) const {
  return sum_of_offsets(lane_bits, lane, requests[request]);
}

std::uint64_t TileRequests::offset(std::size_t request, std::uint32_t lane, std::uint32_t stride) const {
  const TileOffset sum = offset(request, lane);
  return sum.strides * (std::uint64_t{stride} * element_bits / 8) + sum.bytes;
}

TileOffset offset_in(const TileForm& form, TileCell cell) {
  const std::uint32_t bits = bits_of(form.fragment.type);
  return form.by_columns ? TileOffset{cell.column, cell.row * bits / 8} : TileOffset{cell.row, cell.column * bits / 8};
}

std::optional<TileRequests> tile_requests(std::string_view opcode) {
  const std::optional<TileForm> form = tile_form(opcode);
  return form ? std::optional(tile_requests(*form)) : std::nullopt;
}

TileRequests tile_requests(const TileForm& form) {
  const Fragment& fragment = form.fragment;
  const std::uint32_t bits = bits_of(fragment.type);
  TileRequests result{.element_bits = bits, .usual_stride = form.by_columns ? fragment.rows : fragment.columns};
  std::ranges::transform(fragment.lane_bits, result.lane_bits.begin(),
                         [&form](TileCell cell) { return offset_in(form, cell); });

  // A lane takes its run of neighbours at once if they are neighbours in memory too. If not, it takes them one by one,
  // unless they have 16 bits: the machine can transpose those, and so takes each 8 by 8 of them as it lies.
  const bool runs_along_memory = result.lane_bits[0].strides == 0;
  const bool takes_runs = runs_along_memory || bits == 16;
  const std::uint32_t run = takes_runs ? fragment.lane_bits[0].row + fragment.lane_bits[0].column : 1;
  result.lane_bytes = run * bits / 8;
  if (bits == 16) result.lane_bits = {{{0, 4}, {0, 8}, {1, 0}, {2, 0}, {4, 0}}};

  std::vector<TileOffset> request_bits;
  for (std::uint32_t slots = run; slots < fragment.rows * fragment.columns / kWarpSize; slots *= 2)
    request_bits.push_back(offset_in(form, fragment.slot_bits[std::countr_zero(slots)]));

  // Factors come from shared memory as with ldmatrix: up to four matrices at once, but only two of narrower numbers.
  if (form.names_shared && (form.operand == 'a' || form.operand == 'b') && takes_runs && bits <= 16) {
    const std::ptrdiff_t matrix_bits = std::min<std::ptrdiff_t>(std::ssize(request_bits), bits == 16 ? 2 : 1);
    result.by_rows = true;
    result.lane_bytes = 16;
    result.lanes = 8U << matrix_bits;
    result.lane_bits = {{{1, 0}, {2, 0}, {4, 0}}};
    std::copy_n(request_bits.begin(), matrix_bits, result.lane_bits.begin() + 3);
    request_bits.erase(request_bits.begin(), request_bits.begin() + matrix_bits);
  }
  for (std::uint32_t request = 0; request < 1U << request_bits.size(); ++request)
    result.requests.push_back(sum_of_offsets(request_bits, request));
  return result;
}

}  // namespace wg
