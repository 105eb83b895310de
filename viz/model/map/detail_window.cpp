#include "viz/model/map/detail_window.h"

#include <algorithm>
#include <bit>

namespace wg::viz {
namespace {

/// By rank: the samples along an axis of what is in sight.
constexpr std::array<std::int64_t, 3> kDetailSamples{2048, 256, 48};
/// A window reaches out to a multiple of this share of those samples, so that a small pan needs no new one.
constexpr std::int64_t kDetailParts = 4;

}  // namespace

std::optional<CellWindow> wanted_detail(const MapArray& array, SpotBox in_sight) {
  in_sight = in_sight.within(array.box());
  if (in_sight.empty() || !array.is_sampled()) return std::nullopt;
  const bool is_in_slice = array.geometry.rank == 3 && in_sight.size().z == 1;
  const std::int64_t samples = kDetailSamples[is_in_slice ? 1 : array.geometry.rank - 1];
  SpotBox window = in_sight;
  Spot step;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t length = along(in_sight.size(), axis);
    along(step, axis) =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>((length + samples - 1) / samples)));
    if (axis == 2) continue;
    const std::int64_t part = along(step, axis) * samples / kDetailParts;
    along(window.low, axis) -= along(window.low, axis) % part;
    along(window.high, axis) += (part - along(window.high, axis) % part) % part;
  }
  const bool has_enough = std::ranges::any_of(array.patches, [&](const Patch& patch) {
    return patch.box().within(in_sight) == in_sight && patch.cells_per_sample() <= step.x * step.y * step.z;
  });
  window = window.within(array.box());
  return has_enough ? std::nullopt : std::optional(array.geometry.window(window.low, window.high, step));
}

}  // namespace wg::viz
