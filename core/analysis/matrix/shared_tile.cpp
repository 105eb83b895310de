#include "core/analysis/matrix/shared_tile.h"

namespace wg {

SharedTile SharedTile::of(std::uint64_t descriptor, ElementType type, bool transposed) {
  const auto field = [descriptor](std::uint32_t shift, std::uint32_t bits) {
    return static_cast<std::uint32_t>(descriptor >> shift) & ((1U << bits) - 1);
  };
  return {.start = field(0, 14) * kSwizzlePieceBytes,
          .leading_bytes = field(16, 14) * kSwizzlePieceBytes,
          .stride_bytes = field(32, 14) * kSwizzlePieceBytes,
          .swizzle_bytes = field(62, 2) == 0 ? 0 : 256U >> field(62, 2),
          .first_line = field(49, 3),
          .element_bits = bits_of(type),
          .transposed = transposed && bits_of(type) == 16};
}

std::uint32_t SharedTile::address_of(std::uint32_t line, std::uint32_t k) const {
  // The tile is made of blocks of eight rows, each as wide as the swizzle.
  const std::uint32_t width = swizzle_bytes == 0 ? kSwizzlePieceBytes : swizzle_bytes;
  const std::uint32_t row = transposed ? k : line;
  const std::uint32_t byte = (transposed ? line : k) * element_bits / 8;
  const bool swaps_steps = transposed && swizzle_bytes == 0;
  const std::uint32_t address = start + row % 8 * width + byte % width +
                                row / 8 * (swaps_steps ? leading_bytes : stride_bytes) +
                                byte / width * (swaps_steps ? stride_bytes : leading_bytes);
  const std::uint32_t shift = 128 * first_line;
  return swizzled(address - shift, swizzle_bytes) + shift;
}

SharedTile tile_of_a(const ProductForm& form, const TracedProduct& product) {
  return SharedTile::of(product.a, form.a.type, product.transposes_a != 0);
}

SharedTile tile_of_b(const ProductForm& form, const TracedProduct& product) {
  return SharedTile::of(product.b, form.b.type, product.transposes_b != 0);
}

std::vector<std::uint32_t> pieces_read(const ProductForm& form, const TracedProduct& product, std::uint32_t warp) {
  std::vector<std::uint32_t> pieces;
  pieces.reserve(2 * (form.a.rows + form.n));
  const auto add = [&pieces](std::uint32_t address, std::uint32_t, std::uint32_t) { pieces.push_back(address); };
  if (product.a_is_shared != 0)
    tile_of_a(form, product).for_each_piece(warp % kWarpgroupWarps * form.a.rows, form.a.rows, form.k, add);
  tile_of_b(form, product).for_each_piece(0, form.n, form.k, add);
  return pieces;
}

}  // namespace wg
