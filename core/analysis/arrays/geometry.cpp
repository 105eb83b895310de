#include "core/analysis/arrays/geometry.h"

#include <algorithm>
#include <limits>

#include "core/trace/event_checks.h"

namespace wg {
namespace {

/// With the array's own extents, if they fit in it.
std::optional<Geometry> with_extents(Geometry shaped, const Array& array) {
  const std::size_t rank = array.extents.size();
  if (rank == 0 || std::ranges::max(array.extents) > std::numeric_limits<std::uint32_t>::max()) return std::nullopt;
  const auto extent = [&](std::size_t axis) {
    return static_cast<std::int64_t>(axis < rank ? array.extents[rank - 1 - axis] : 1);
  };
  shaped.rank = static_cast<std::uint32_t>(rank);
  shaped.size = {extent(0), extent(1), extent(2)};
  shaped.row_bytes = array.row_bytes != 0 ? array.row_bytes : shaped.size.x * shaped.cell_bytes;
  shaped.slice_bytes = array.slice_bytes != 0 ? array.slice_bytes : shaped.size.y * shaped.row_bytes;
  return fits_in(shaped.window({}, shaped.size), array.bytes) ? std::optional(shaped) : std::nullopt;
}

}  // namespace

Geometry Geometry::of(const Array& array) {
  constexpr std::uint32_t kUsualBytes = 4;
  constexpr std::uint32_t kMostCellBytes = 1U << 28;
  const std::uint32_t guess = array.bytes % kUsualBytes == 0 ? kUsualBytes : 1;
  const std::uint32_t element = array.element_bytes != 0 ? std::min(array.element_bytes, kMostCellBytes) : guess;
  Geometry line{.cell_bytes = element * array.channels};
  const std::uint64_t origin = array.origin - array.base < array.bytes ? array.origin - array.base : 0;
  line.first_byte = origin % line.cell_bytes;
  line.size.x = static_cast<std::int64_t>((array.bytes - line.first_byte) / line.cell_bytes);
  line.row_bytes = line.slice_bytes = line.size.x * line.cell_bytes;
  Geometry geometry = with_extents(line, array).value_or(line);
  geometry.origin = geometry.spot_of(origin).value_or(Spot{});
  return geometry;
}

std::optional<Spot> Geometry::spot_of(std::uint64_t byte) const {
  if (byte < first_byte) return std::nullopt;
  byte -= first_byte;
  const auto take = [&byte](std::int64_t count, std::uint64_t step) {
    if (count <= 1) return std::int64_t{0};
    const auto whole = static_cast<std::int64_t>(byte / step);
    byte %= step;
    return whole;
  };
  Spot spot;
  spot.z = take(size.z, slice_bytes);
  spot.y = take(size.y, row_bytes);
  spot.x = static_cast<std::int64_t>(byte / cell_bytes);
  return holds(spot) ? std::optional(spot) : std::nullopt;
}

std::string Geometry::index_text(Spot spot) const {
  const Spot at = spot - origin;
  const auto subscript = [](std::int64_t index) { return '[' + std::to_string(index) + ']'; };
  return (rank > 2 ? subscript(at.z) : "") + (rank > 1 ? subscript(at.y) : "") + subscript(at.x);
}

CellWindow Geometry::window(Spot first, Spot end, Spot step) const {
  const auto count = [](std::int64_t length, std::int64_t by) {
    return static_cast<std::uint32_t>((length + by - 1) / by);
  };
  return {.first_byte = byte_of(first),
          .column_step = static_cast<std::uint64_t>(step.x) * cell_bytes,
          .row_step = step.y * row_bytes,
          .slice_step = step.z * slice_bytes,
          .columns = count(end.x - first.x, step.x),
          .rows = count(end.y - first.y, step.y),
          .slices = count(end.z - first.z, step.z),
          .cell_bytes = cell_bytes};
}

}  // namespace wg
