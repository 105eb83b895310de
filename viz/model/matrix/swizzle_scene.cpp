#include "viz/model/matrix/swizzle_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/divide_up.h"
#include "core/analysis/matrix/shared_tile.h"
#include "core/analysis/matrix/traced_tiles.h"
#include "core/explain/layout_advice.h"
#include "core/explain/wording.h"
#include "core/trace/cluster_address.h"

namespace wg::viz {
namespace {

constexpr std::uint32_t kBanksAcrossBytes = kBanks * kBankBytes;

/// A tile that a tensor map or a descriptor says is swizzled.
struct MachineTile {
  std::uint32_t start = 0;
  std::uint32_t swizzle_bytes = 0;
};

std::optional<MachineTile> machine_tile(const TracedBlock& block, EventId id) {
  const Site& site = block.site(id);
  const bool is_product = site.kind == SiteKind::Matrix && site.opcode.starts_with("wgmma.");
  if (site.kind != SiteKind::BulkCopy && !is_product) return std::nullopt;
  const WarpTrace& warp = block.trace().warps[id.warp];
  const TraceEvent& event = block.event(id);
  const std::uint32_t lane = std::countr_zero(event.mask());
  MachineTile tile;
  if (is_product) {
    const SharedTile b =
        SharedTile::of(operands_in<TracedProduct>(value_of(warp, event, lane)).b, ElementType::F16, false);
    tile = {b.start, b.swizzle_bytes};
  } else {
    tile = {ClusterAddress::of(address_of(warp, event, lane)).offset,
            CopiedRows(operands_in<TracedCopy>(value_of(warp, event, lane))).map().swizzle_bytes};
  }
  return tile.swizzle_bytes != 0 ? std::optional(tile) : std::nullopt;
}

SwizzleScene machine_scene(const TracedBlock& block, EventId id, MachineTile tile) {
  const auto array = array_at(block.arrays(), Space::Shared, tile.start);
  const bool is_copy = block.site(id).kind == SiteKind::BulkCopy;
  SwizzleScene scene{
      .kind = SwizzleScene::Kind::InUse,
      .headline = {fmt::format("The {} has {} swizzled by {} bytes", is_copy ? "tensor copy" : "product",
                               array ? array_label(block.arrays()[*array]) : "its tile", tile.swizzle_bytes)},
      .remark = fmt::format("The {} sets this swizzle. These are the first 8 rows, and the pattern repeats.",
                            is_copy ? "tensor map" : "descriptor of B"),
      .swizzle = machine_swizzle(tile.swizzle_bytes),
      .base = tile.start - tile.start % (kPhaseLanes * tile.swizzle_bytes),
      .row_bytes = tile.swizzle_bytes,
      .rows = kPhaseLanes,
      .plain = {.space = Space::Shared, .bytes = kSwizzlePieceBytes, .mask = (1U << kPhaseLanes) - 1, .by_rows = true},
      .has_lanes = false};
  for (std::uint32_t row = 0; row < kPhaseLanes; ++row)
    scene.plain.addresses[row] = scene.base + row * scene.row_bytes + tile.start % tile.swizzle_bytes;
  return scene;
}

/// The array's own, where the swizzle keeps to those.
std::uint64_t drawn_row_bytes(const SwizzleScene& scene, const Array& array, const Site& site) {
  const Swizzle& swizzle = scene.swizzle;
  const std::uint64_t own =
      wmma_stride_bytes(site, scene.plain.addresses).value_or(row_elements_of(array) * array.element_bytes);
  const bool is_absent = scene.kind == SwizzleScene::Kind::Absent;
  if (own != 0 && own % swizzle.span_bytes() == 0 && (is_absent || swizzle.line_bytes % own == 0)) return own;
  return is_absent ? kBanksAcrossBytes : swizzle.line_bytes;
}

void tell_swizzle(SwizzleScene& scene, const ArrayRequests& all, const Site& site, const Request& request) {
  const std::string name = array_label(*all.array);
  const Tally cost = cost_of(request);
  const std::string now = counted(cost.cost, "wavefront");
  if (const std::optional<Swizzle> used = swizzle_in(all)) {
    scene.kind = SwizzleScene::Kind::InUse;
    scene.swizzle = *used;
    scene.plain = used->moved(request, *all.array);
    const std::uint64_t without = cost_of(scene.plain).cost;
    scene.headline = {
        fmt::format("Swizzled, this request to {} takes {}{}", name, now,
                    without == cost.cost ? ", as it would without" : fmt::format(", and not {}", without))};
    scene.remark = fmt::format("The traced addresses fit {}.", swizzle_text(*used, *all.array));
  } else if (cost.cost <= cost.ideal) {
    scene.headline = {fmt::format("This request to {} needs no swizzle: it has no conflict", name)};
    scene.remark = fmt::format("It takes {}, the fewest possible.", now);
  } else if (const std::optional<SwizzleAdvice> advice = find_swizzle(all, request)) {
    scene.kind = SwizzleScene::Kind::Offered;
    scene.swizzle = advice->swizzle;
    scene.headline = {
        fmt::format("This request to {} takes {}; swizzled, it would take {}", name, now, advice->wavefronts),
        Tone::Waste};
    scene.remark =
        fmt::format("Use {} in every load and store of {}.", swizzle_text(advice->swizzle, *all.array), name);
  } else {
    scene.headline = {fmt::format("This request to {} takes {}, and {}", name, now,
                                  all.is_used_by_wmma ? "wmma allows no swizzle" : "no swizzle helps"),
                      Tone::Waste};
    scene.remark = padding_sentence(all, site, request);
  }
}

}  // namespace

SwizzleScene SwizzleScene::of(const Kernel& kernel, const TracedBlock& block, EventId id) {
  if (const std::optional<MachineTile> tile = machine_tile(block, id)) return machine_scene(block, id, *tile);
  const WarpTrace& warp = block.trace().warps[id.warp];
  const Array& array = block.arrays()[*array_of(block.arrays(), warp, block.event(id))];
  const Request request = machine_request(block.site(id), warp, block.event(id));
  SwizzleScene scene{
      .swizzle = {std::max(request.bytes, kBankBytes), 1, kBanksAcrossBytes}, .base = array.base, .plain = request};
  tell_swizzle(scene, requests_to(array, kernel, block.trace().warps), block.site(id), request);
  scene.row_bytes = drawn_row_bytes(scene, array, block.site(id));
  scene.rows = divide_up(array.bytes, scene.row_bytes);
  return scene;
}

LaneMask SwizzleScene::phase_of(std::uint32_t lane) const {
  if (plain.mask == 0) return 0;
  if (!has_lane(plain.mask, lane)) lane = std::countr_zero(plain.mask);
  const std::uint32_t lanes = group_lanes(plain);
  return plain.mask & ~LaneMask{0} >> (kWarpSize - lanes) << lane / lanes * lanes;
}

int merit_as_swizzle(const TracedBlock& block, EventId id) {
  if (machine_tile(block, id)) return 4;
  const Site& site = block.site(id);
  const TraceEvent& event = block.event(id);
  if (event.space() != Space::Shared || event.detail() != 0 || site.machine_bytes == 0 ||
      (site.kind != SiteKind::Load && site.kind != SiteKind::Store) ||
      !array_of(block.arrays(), block.trace().warps[id.warp], event)) {
    return 0;
  }
  // In some turns of a loop, an access that is fused across them makes no request.
  if (site.fused_across_turns && machine_request(site, block.trace().warps[id.warp], event).mask == 0) return 0;
  return 1 + (block.wastes(id) ? 4 : 0) + (site.by_rows ? 2 : 0) + (site.kind == SiteKind::Load ? 1 : 0);
}

}  // namespace wg::viz
