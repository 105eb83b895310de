#include "core/analysis/matrix/traced_tiles.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/analysis/matrix/tile_mover.h"
#include "core/analysis/matrix/tile_requests.h"

namespace wg {
namespace {

/// `register_of` gives the bits of a lane's register.
template <class RegisterOf>
std::vector<std::uint64_t> tile_bits(const Fragment& fragment, RegisterOf register_of) {
  const std::uint32_t width = bits_of(fragment.type);
  std::vector<std::uint64_t> bits;
  for (std::uint32_t row = 0; row < fragment.rows; ++row) {
    for (std::uint32_t column = 0; column < fragment.columns; ++column) {
      const Holder holder = fragment.holder_of({row, column});
      bits.push_back(register_of(holder.lane, holder.reg) >> holder.part * width & ~std::uint64_t{0} >> (64 - width));
    }
  }
  return bits;
}

/// For an instruction whose registers are traced one operand after the other.
std::vector<TracedTile> tiles_in_registers(std::vector<TracedTile> tiles, const WarpTrace& warp,
                                           const TraceEvent& event) {
  std::size_t words = 0;
  for (const TracedTile& tile : tiles) words += tile.fragment.registers * tile.fragment.register_bytes() / 4;
  if (words != event.value_words() || event.mask() != ~LaneMask{0}) return tiles;
  std::size_t first = 0;
  for (TracedTile& tile : tiles) {
    const std::size_t each = tile.fragment.register_bytes() / 4;
    tile.bits = tile_bits(tile.fragment, [&](std::uint32_t lane, std::uint32_t reg) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value_of(warp, event, lane)[first + reg * each], 4 * each);
      return bits;
    });
    first += tile.fragment.registers * each;
  }
  return tiles;
}

TracedTile moved_tile(const TileMover& mover, const Site& site, const WarpTrace& warp, std::size_t index) {
  TracedTile tile{mover.fragment()};
  const EventRun run = run_of(site, warp, index);
  std::vector<std::byte> moved;
  for (std::size_t at = run.first; at < std::min(run.first + run.count, warp.events.size()); ++at) {
    const TraceEvent& event = warp.events[at];
    if (event.site() != warp.events[index].site() || event.detail() != 0 || 4U * event.value_words() < site.bytes)
      return tile;
    for (LaneMask lanes = event.mask(); lanes != 0; lanes &= lanes - 1) {
      const auto bytes = std::as_bytes(value_of(warp, event, std::countr_zero(lanes))).first(site.bytes);
      moved.insert(moved.end(), bytes.begin(), bytes.end());
    }
  }
  if (moved.size() != mover.moved_bytes()) return tile;
  const std::size_t size = tile.fragment.register_bytes();
  std::vector<std::array<std::byte, kWarpSize * sizeof(double)>> registers(tile.fragment.registers);
  std::vector<std::byte*> starts(registers.size());
  std::ranges::transform(registers, starts.begin(), [](auto& reg) { return reg.data(); });
  mover.unpack(moved.data(), starts);
  tile.bits = tile_bits(tile.fragment, [&](std::uint32_t lane, std::uint32_t reg) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, starts[reg] + lane * size, size);
    return bits;
  });
  return tile;
}

}  // namespace

EventRun run_of(const Site& site, const WarpTrace& warp, std::size_t index) {
  const std::optional<TileRequests> requests = moves_wmma_tile(site) ? tile_requests(site.opcode) : std::nullopt;
  if (!requests) return {index};
  std::size_t first = index;
  while (first > 0 && warp.events[first - 1].site() == warp.events[index].site()) --first;
  return {index - (index - first) % requests->requests.size(), requests->requests.size()};
}

std::optional<std::uint64_t> wmma_stride_bytes(const Site& site, const LaneAddresses& addresses) {
  const std::optional<TileRequests> requests = moves_wmma_tile(site) ? tile_requests(site.opcode) : std::nullopt;
  if (!requests) return std::nullopt;
  const auto across = std::ranges::find_if(requests->lane_bits, [](TileOffset bit) { return bit.strides != 0; });
  return (addresses[std::size_t{1} << (across - requests->lane_bits.begin())] - addresses[0]) / across->strides;
}

std::vector<TracedTile> tiles_of(const Site& site, const WarpTrace& warp, std::size_t index) {
  if (site.kind != SiteKind::Matrix) {
    const std::optional<TileMover> mover = is_access(site.kind) ? TileMover::of(site.opcode) : std::nullopt;
    if (!mover) return {};
    return {moved_tile(*mover, site, warp, index)};
  }
  if (const std::optional<TransposeForm> form = transpose_form(site.opcode))
    return tiles_in_registers({{form->from}, {form->to}}, warp, warp.events[index]);
  const std::optional<ProductForm> form = product_form(site.opcode);
  if (!form) return {};
  std::vector<TracedTile> tiles{{form->a}, {form->b}, {form->c}, {form->d}};
  return form->by_warpgroup ? tiles : tiles_in_registers(std::move(tiles), warp, warp.events[index]);
}

}  // namespace wg
