#include "viz/model/map/value_scale.h"

#include "core/analysis/arrays/components.h"
#include "viz/model/map/traced_cells.h"

namespace wg::viz {
namespace {

/// Of a long series, these many launches set the scale. Values beyond it take the colour of its ends.
constexpr std::size_t kMostScaleLaunches = 256;
/// The share of the range below which a mean makes the scale curved.
constexpr double kLowMean = 0.3;

}  // namespace

void ValueScales::Spread::add(const Spread& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  sum += other.sum;
  count += other.count;
}

ValueScales::Spread ValueScales::spread_of(const KeptCells& cells, const Field& field, bool is_after) {
  const KeptLayer& layer = is_after ? cells.after : cells.before;
  const auto key = std::tuple(layer.hash, cells.states.hash, field.value_type, is_after);
  // What comes from traces has no hash.
  if (const auto known = spreads_.find(key); known != spreads_.end() && layer.hash != 0) return known->second;
  const std::uint8_t set = is_after ? cell_state::kSetBefore | cell_state::kWritten : cell_state::kSetBefore;
  const std::uint8_t unknown = is_after ? kUnknownAfter : kUnknownBefore;
  const std::size_t each = cells.window.cell_bytes;
  Spread spread;
  for (std::size_t index = 0; index < cells.states.bytes->size(); ++index) {
    const std::uint8_t state = (*cells.states.bytes)[index];
    if ((state & set) == 0 || (state & unknown) != 0) continue;
    const double value = field_number(field, std::span(*layer.bytes).subspan(index * each, each));
    if (std::isfinite(value)) spread.add({value, value, value, 1});
  }
  return spreads_[key] = spread;
}

ValueScale ValueScales::of(const Recording& recording, const MapSubject& subject, const MapArray& array) {
  Spread all;
  const auto add = [&](const KeptCells& cells) {
    if (cells.window.cell_bytes != array.geometry.cell_bytes) return;
    // What an output held before is overwritten, and may be anything.
    if (array.is_read || !array.is_written) all.add(spread_of(cells, array.fields.front(), false));
    all.add(spread_of(cells, array.fields.front(), true));
  };
  for (const Patch& patch : std::span(array.patches).first(array.is_from_traces ? array.patches.size() : 1))
    add(patch.cells);

  std::vector<const Launch*> launches;
  const std::size_t step = subject.series.size() / kMostScaleLaunches + 1;
  for (std::size_t i = 0; i < subject.series.size(); ++i) {
    // Two in a row show both buffers of a swap.
    if (i % step == 0 || i == 1) launches.push_back(&recording.launches()[subject.series[i] - 1]);
  }
  std::set<std::uint64_t> buffers;
  for (const Launch* launch : launches) {
    if (array.index < launch->arrays.size()) buffers.insert(launch->arrays[array.index].base);
  }
  if (!launches.empty() && !array.is_from_traces) all = {};
  for (const Launch* launch : launches) {
    std::set<std::uint32_t> seen;
    for (const KeptCells& cells : launch->cells) {
      if (!buffers.contains(launch->arrays[cells.array].base) || !seen.insert(cells.array).second) continue;
      if (cells.window.cell_bytes == array.geometry.cell_bytes) all.add(spread_of(cells, array.fields.front(), true));
    }
  }
  if (all.count == 0) return {};
  constexpr double kFewCells = 256;
  return {all.low, all.high, all.count > kFewCells && all.sum / all.count - all.low < kLowMean * (all.high - all.low)};
}

}  // namespace wg::viz
