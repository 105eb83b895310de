#include "viz/model/map/traced_cells.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/placement/placement.h"
#include "core/trace/lanes.h"

namespace wg::viz {
namespace {

/// The most bytes that are laid out around the cells of one block.
constexpr std::uint64_t kMostBoxBytes = std::uint64_t{1} << 20;

/// One lane's part in an access, as far as it lies in one cell.
struct TracedTouch {
  std::uint64_t clock = 0;
  Spot spot;
  std::uint32_t offset = 0;
  std::span<const std::byte> bytes;
  SiteKind kind = SiteKind::Load;
  std::uint64_t writer = 0;
};

void add_touches(std::vector<TracedTouch>& touches, TracedTouch whole, std::uint64_t byte, const Geometry& geometry) {
  for (std::span<const std::byte> rest = whole.bytes; !rest.empty();) {
    const std::optional<Spot> spot = geometry.spot_of(byte);
    if (!spot) return;
    whole.spot = *spot;
    whole.offset = static_cast<std::uint32_t>(byte - geometry.byte_of(*spot));
    whole.bytes = rest.first(std::min<std::size_t>(rest.size(), geometry.cell_bytes - whole.offset));
    touches.push_back(whole);
    rest = rest.subspan(whole.bytes.size());
    byte += whole.bytes.size();
  }
}

std::vector<TracedTouch> touches_in(const Kernel& kernel, const Launch& launch, const BlockTrace& trace,
                                    const Array& array, const Geometry& geometry) {
  std::vector<TracedTouch> touches;
  std::uint64_t first_writer = 1 + trace.block * launch.begin.block.volume();
  for (const WarpTrace& warp : trace.warps) {
    for (const TraceEvent& event : warp.events) {
      const Site& site = kernel.sites[event.site()];
      if (!is_access(site.kind) || event.space() != array.space) continue;
      const LaneAddresses addresses = addresses_of(warp, event);
      for (LaneMask rest = event.mask() & ~event.detail(); rest != 0; rest &= rest - 1) {
        const auto lane = static_cast<std::uint32_t>(std::countr_zero(rest));
        const std::span<const std::byte> value = std::as_bytes(value_of(warp, event, lane));
        add_touches(touches,
                    {.clock = event.clock(),
                     .bytes = value.first(std::min<std::size_t>(value.size(), site.bytes)),
                     .kind = site.kind,
                     .writer = first_writer + lane},
                    addresses[lane] - array.base, geometry);
      }
    }
    first_writer += kWarpSize;
  }
  std::ranges::stable_sort(touches, {}, &TracedTouch::clock);
  return touches;
}

template <typename Number>
KeptLayer layer_of(const std::vector<Number>& numbers) {
  auto bytes = std::make_shared<std::vector<std::uint8_t>>(numbers.size() * sizeof(Number));
  std::memcpy(bytes->data(), numbers.data(), bytes->size());
  return {.bytes = std::move(bytes)};
}

KeptCells cells_from(std::span<const TracedTouch> touches, const SpotBox& box, const Geometry& geometry) {
  const CellWindow window = geometry.window(box.low, box.high);
  const std::size_t each = geometry.cell_bytes;
  std::vector<std::uint8_t> before(window.count() * each);
  std::vector<std::uint8_t> after = before;
  // For each byte.
  std::vector<std::uint8_t> unknown(before.size(), kUnknownBefore | kUnknownAfter);
  std::vector<std::uint8_t> states(window.count(), cell_state::kSetBefore | cell_state::kUsesUnknown);
  std::vector<std::uint64_t> writers(window.count());
  std::vector<std::uint32_t> reads(window.count());
  for (const TracedTouch& touch : touches) {
    const Spot in = touch.spot - box.low;
    const auto index = static_cast<std::size_t>((in.z * box.size().y + in.y) * box.size().x + in.x);
    const bool is_load = touch.kind == SiteKind::Load;
    if (is_load && writers[index] != 0) continue;
    reads[index] += is_load ? 1 : 0;
    if (!is_load) writers[index] = touch.writer;
    if (!is_load) states[index] |= cell_state::kWritten;
    for (std::size_t i = 0; i < touch.bytes.size(); ++i) {
      const std::size_t at = index * each + touch.offset + i;
      after[at] = static_cast<std::uint8_t>(touch.bytes[i]);
      if (is_load) before[at] = after[at];
      unknown[at] = is_load ? 0 : (unknown[at] & kUnknownBefore) | (touch.kind == SiteKind::Atomic ? kUnknownAfter : 0);
    }
  }
  for (std::size_t at = 0; at < unknown.size(); ++at) states[at / each] |= unknown[at];
  return {.window = window,
          .before = layer_of(before),
          .after = layer_of(after),
          .states = layer_of(states),
          .writers = layer_of(writers),
          .reads = std::ranges::max(reads) > 0 ? layer_of(reads) : KeptLayer()};
}

}  // namespace

std::vector<KeptCells> traced_cells(const Kernel& kernel, const Launch& launch, std::uint32_t array,
                                    const Geometry& geometry) {
  const bool is_small = geometry.cells() <= kMostExactCells;
  std::vector<std::vector<TracedTouch>> groups;
  for (const auto& [block, trace] : launch.traces) {
    if (!is_small || groups.empty()) groups.emplace_back();
    std::ranges::copy(touches_in(kernel, launch, trace, launch.arrays[array], geometry),
                      std::back_inserter(groups.back()));
  }
  std::vector<KeptCells> all;
  for (const std::vector<TracedTouch>& touches : groups) {
    if (touches.empty()) continue;
    SpotBox box = SpotBox::of(touches.front().spot);
    for (const TracedTouch& touch : touches) box = box.joined(SpotBox::of(touch.spot));
    if (std::cmp_greater(box.size().x * box.size().y * box.size().z, kMostBoxBytes / geometry.cell_bytes)) continue;
    all.push_back(cells_from(touches, box, geometry));
    all.back().array = array;
  }
  return all;
}

}  // namespace wg::viz
