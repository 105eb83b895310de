#include "core/analysis/launch_outline.h"

#include <algorithm>
#include <memory>

#include "core/analysis/costs/occupancy.h"
#include "core/analysis/costs/shapes.h"
#include "core/trace/codec.h"
#include "core/trace/recording.h"

namespace wg {
namespace {

/// The limits of every GPU that CUDA supports.
bool is_possible_shape(const LaunchBegin& begin) {
  const Dim3 block = begin.block;
  const Dim3 grid = begin.grid;
  return std::max(block.x, block.y) <= kMostBlockThreads && block.z <= 64 && block.volume() >= 1 &&
         block.volume() <= kMostBlockThreads && grid.x <= INT32_MAX && std::max(grid.y, grid.z) <= UINT16_MAX &&
         grid.volume() >= 1;
}

}  // namespace

std::optional<Recording> outlined_run(const Recording& run, const LaunchOutline& outline, const Device& device) try {
  LaunchBegin begin = outline.begin;
  if (!is_possible_shape(begin)) return std::nullopt;
  const BlockNeeds needs{.threads = static_cast<std::uint32_t>(begin.block.volume()),
                         .registers = begin.registers,
                         .shared_bytes = std::uint64_t{begin.static_shared_bytes} + begin.dynamic_shared_bytes};
  begin.occupancy = std::make_unique<Occupancy>(occupancy_on(device, needs));
  if (begin.occupancy->blocks_per_sm == 0) return std::nullopt;

  Recording outlined;
  outlined.apply(run.info());
  outlined.apply(Sources{.files = run.files()});
  for (const Diagnostic& diagnostic : run.diagnostics()) outlined.apply(diagnostic);
  outlined.apply(device);
  outlined.apply(outline.kernel);
  outlined.apply(std::move(begin));
  outlined.apply(run.progress());
  return outlined;
} catch (const MalformedData&) {
  return std::nullopt;
}

}  // namespace wg
