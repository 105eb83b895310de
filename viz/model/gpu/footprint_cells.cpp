#include "viz/model/gpu/footprint_cells.h"

#include <algorithm>
#include <bit>

#include "core/analysis/divide_up.h"

namespace wg::viz {
namespace {

std::uint32_t widest_global_access(const Kernel& kernel) {
  std::uint32_t bytes = 0;
  for (const Site& site : kernel.sites) {
    if (site.space == Space::Global || site.space == Space::Generic) bytes = std::max(bytes, site.bytes);
  }
  return bytes;
}

}  // namespace

FootprintCells::FootprintCells(const Kernel& kernel, const Array& array)
    : part_bytes_(footprint_part_bytes(array.bytes)),
      cell_bytes_(std::max<std::uint64_t>({part_bytes_, array.element_bytes, widest_global_access(kernel)})),
      count_(std::clamp<std::uint64_t>(divide_up(array.bytes, cell_bytes_), 1, kFootprintParts)) {}

std::uint64_t FootprintCells::of(std::uint64_t parts) const {
  if (cell_bytes_ == part_bytes_) return parts;
  std::uint64_t cells = 0;
  for (; parts != 0; parts &= parts - 1) {
    const std::uint64_t last_byte = (std::countr_zero(parts) + 1) * part_bytes_ - 1;
    cells |= std::uint64_t{1} << std::min(last_byte / cell_bytes_, count_ - 1);
  }
  return cells;
}

}  // namespace wg::viz
