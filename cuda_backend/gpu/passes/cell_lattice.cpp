#include "cuda_backend/gpu/passes/cell_lattice.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace wg::engine::gpu {

probes::CellLattice lattice_of(const CellWindow& window) {
  probes::CellLattice lattice{.bytes = window.cell_bytes, .cell_bytes = window.cell_bytes};
  for (const auto& [count, step] :
       {std::pair(window.columns, window.column_step), std::pair(window.rows, window.row_step),
        std::pair(window.slices, window.slice_step)}) {
    if (count == 1) continue;
    probes::CellLattice::Axis* inner = lattice.rank > 0 ? &lattice.axes[lattice.rank - 1] : nullptr;
    // Rows that follow each other as their cells do make one long row, which saves a division.
    if (inner != nullptr && step == inner->count * inner->step) {
      inner->count *= count;
    } else {
      lattice.axes[lattice.rank++] = {step, UINT64_MAX / step, lattice.bytes, count};
    }
    lattice.bytes += (count - 1) * step;
  }
  std::reverse(lattice.axes, lattice.axes + lattice.rank);
  return lattice;
}

probes::CellSieve sieve_of(std::span<const CellWindow> windows) {
  if (windows.empty()) return {};
  constexpr probes::CellSieve::Axis kOpen{1, UINT32_MAX, 1};
  if (windows.size() > 1) return {0, INT32_MAX, {kOpen, kOpen}};
  const auto narrow = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  const probes::CellLattice lattice = lattice_of(windows.front());
  probes::CellSieve sieve{narrow(windows.front().first_byte), narrow(lattice.bytes), {kOpen, kOpen}};
  for (std::uint32_t level = 0; level < std::min<std::size_t>(lattice.rank, std::size(sieve.axes)); ++level) {
    const probes::CellLattice::Axis& axis = lattice.axes[level];
    sieve.axes[level] = {narrow(axis.step), UINT32_MAX / narrow(axis.step), narrow(axis.span)};
  }
  return sieve;
}

}  // namespace wg::engine::gpu
