// What the text of an opcode says of a matrix instruction. Each function gives nothing for another instruction, and for
// a form that is not known here: a sparse product, f16 in the shape m8n8k4, f64 that is not rounded to the nearest, or
// one from after sm_90.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/analysis/matrix/fragment.h"

namespace wg {

inline constexpr std::uint32_t kWarpgroupWarps = 4;
/// ldmatrix and stmatrix move one matrix at a time, whose rows so many lanes give.
inline constexpr std::uint32_t kPhaseLanes = 8;

/// D = A B + C, by wmma.mma, mma or wgmma.mma_async. A has m rows and k columns, and B has k rows and n columns.
struct ProductForm {
  /// How single bits are multiplied.
  enum class Bits : std::uint8_t { And, Xor };

  /// Four warps then share one product. The nth of them has the rows of A and D from 16 n on.
  bool by_warpgroup = false;
  std::uint32_t m = 0;
  std::uint32_t n = 0;
  std::uint32_t k = 0;
  /// One warp's share. A warpgroup's B has no registers, and its C is its D.
  Fragment a, b, c, d;
  bool saturates = false;
  Bits bits = Bits::And;

  /// Multiplications and additions, of one warp's request.
  [[nodiscard]] std::uint64_t flops() const { return std::uint64_t{2} * d.rows * n * k; }
};

[[nodiscard]] std::optional<ProductForm> product_form(std::string_view opcode);

/// wmma.load or wmma.store.
struct TileForm {
  Fragment fragment;
  /// 'a', 'b', 'c', or 'd' for a store.
  char operand = 'a';
  /// Whether the stride leads from one column to the next, and not from one row to the next.
  bool by_columns = false;
  /// Whether the opcode names shared memory. The machine's requests depend on that, and not on the address.
  bool names_shared = false;
};

[[nodiscard]] std::optional<TileForm> tile_form(std::string_view opcode);

/// ldmatrix or stmatrix.
struct RowsForm {
  /// Its row r is the 16 bytes at the address that lane r gives, so it has 8, 16 or 32.
  Fragment fragment;
  bool transposes = false;
  bool stores = false;
};

[[nodiscard]] std::optional<RowsForm> rows_form(std::string_view opcode);

/// movmatrix. Both fragments are of the same tile of 8 by 8.
struct TransposeForm {
  Fragment from, to;
};

[[nodiscard]] std::optional<TransposeForm> transpose_form(std::string_view opcode);

}  // namespace wg
