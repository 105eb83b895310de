// Reads the tiles of a matrix instruction out of a trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/trace/lanes.h"

namespace wg {

/// Of wmma.load or wmma.store.
[[nodiscard]] inline bool moves_wmma_tile(const Site& site) {
  return is_access(site.kind) && site.opcode.starts_with("wmma.");
}
[[nodiscard]] inline bool is_matrix_instruction(const Site& site) {
  return site.kind == SiteKind::Matrix || site.by_rows || moves_wmma_tile(site);
}

/// The lanes that give no row to ldmatrix are not idle: they get elements too.
[[nodiscard]] inline LaneMask lanes_taking_part(const Site& site, const TraceEvent& event) {
  return site.by_rows ? ~LaneMask{0} : event.mask();
}

/// The events of one execution of an instruction, of which only wmma's loads and stores have several.
struct EventRun {
  std::size_t first = 0;
  std::size_t count = 1;  ///< As the machine makes them, so a trace that was cut short may have fewer.
};

[[nodiscard]] EventRun run_of(const Site& site, const WarpTrace& warp, std::size_t index);

/// The bytes from one row or column to the next, in a request of wmma. Empty for any other.
[[nodiscard]] std::optional<std::uint64_t> wmma_stride_bytes(const Site& site, const LaneAddresses& addresses);

struct TracedTile {
  Fragment fragment;
  /// Of each element, row by row. Empty if the trace does not have them.
  std::vector<std::uint64_t> bits;
};

/// A, B, C and D of a product; the tile before and after movmatrix; the one of a load or store. None for an unknown
/// form.
[[nodiscard]] std::vector<TracedTile> tiles_of(const Site& site, const WarpTrace& warp, std::size_t index);

}  // namespace wg
