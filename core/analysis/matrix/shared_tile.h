// Where a warpgroup's product finds its operands in shared memory.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/trace/operands.h"

namespace wg {

/// A descriptor, with what the instruction adds to it. Addresses are in the terms of Array::base.
struct SharedTile {
  std::uint32_t start = 0;
  std::uint32_t leading_bytes = 0;
  std::uint32_t stride_bytes = 0;
  /// 0, 32, 64 or 128.
  std::uint32_t swizzle_bytes = 0;
  /// The line of 128 bytes, out of each eight, at which the swizzle's pattern starts.
  std::uint32_t first_line = 0;
  std::uint32_t element_bits = 16;
  /// Whether neighbours in memory are neighbours along m or n, and not along k.
  bool transposed = false;

  [[nodiscard]] static SharedTile of(std::uint64_t descriptor, ElementType type, bool transposed);

  /// Of the byte that holds an element. `line` is its row for A, and its column for B.
  [[nodiscard]] std::uint32_t address_of(std::uint32_t line, std::uint32_t k) const;

  /// Calls `visit` with the address, line and k of the first element of each piece of kSwizzlePieceBytes in some lines.
  template <class Visit>
  void for_each_piece(std::uint32_t first, std::uint32_t lines, std::uint32_t depth, Visit visit) const {
    const std::uint32_t elements = 8 * kSwizzlePieceBytes / element_bits;
    for (std::uint32_t line = first; line < first + lines; line += transposed ? elements : 1) {
      for (std::uint32_t k = 0; k < depth; k += transposed ? 1 : elements) visit(address_of(line, k), line, k);
    }
  }
};

[[nodiscard]] SharedTile tile_of_a(const ProductForm& form, const TracedProduct& product);
[[nodiscard]] SharedTile tile_of_b(const ProductForm& form, const TracedProduct& product);

/// The addresses of the pieces of kSwizzlePieceBytes that one warp's share of a product reads: first those of its rows
/// of A, if that is in shared memory, then all of B. Only the remainder of `warp` by kWarpgroupWarps counts.
[[nodiscard]] std::vector<std::uint32_t> pieces_read(const ProductForm& form, const TracedProduct& product,
                                                     std::uint32_t warp);

}  // namespace wg
