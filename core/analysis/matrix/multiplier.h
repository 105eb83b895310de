// Works out the products of tensor cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/trace/operands.h"

namespace wg {

/// What a warpgroup's product takes besides its registers.
struct SharedOperands {
  TracedProduct product;
  bool negates_a = false;
  bool negates_b = false;
  /// Only its remainder by kWarpgroupWarps counts.
  std::uint32_t warp = 0;
  /// The block's shared memory, from address 0. Whatever lies beyond it reads as 0.
  std::span<const std::byte> memory;
};

/// Making one is slow. Its products allocate nothing, and any number of threads may use it at once.
class Multiplier {
 public:
  explicit Multiplier(const ProductForm& form);

  [[nodiscard]] const ProductForm& form() const { return form_; }

  /// For wmma.mma and mma. Each operand has as many registers as its fragment. `d` may share any with the others.
  void multiply(RegistersIn a, RegistersIn b, RegistersIn c, RegistersOut d) const;
  /// One warp's share of wgmma.mma_async. `a` is ignored if that tile is in shared memory.
  void multiply(const SharedOperands& shared, RegistersIn a, RegistersOut d) const;

 private:
  ProductForm form_;
  /// For each element of each register in turn, its index in a tile that is kept row by row.
  std::vector<std::uint16_t> a_, b_, c_, d_;
};

}  // namespace wg
