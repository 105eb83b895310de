#include "viz/model/matrix/matrix_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr std::uint32_t kMostShownSide = 32;
constexpr std::uint32_t kMostWarpgroupColumns = 16;

std::string element_number_text(double number) {
  if (std::abs(number) >= 1e6 || (number != 0 && std::abs(number) < 0.005)) return fmt::format("{:.0e}", number);
  if (std::abs(number) >= 100 || number == std::round(number)) return fmt::format("{:.0f}", number);
  return std::abs(number) < 1 ? fmt::format("{:g}", std::round(100 * number) / 100) : fmt::format("{:.3g}", number);
}

ShownTile shown_tile(std::string name, const char* sign, TracedTile traced,
                     std::uint32_t most_columns = kMostShownSide) {
  const std::uint32_t rows = std::min(traced.fragment.rows, kMostShownSide);
  const std::uint32_t columns = std::min(traced.fragment.columns, most_columns);
  return {.name = std::move(name), .sign = sign, .traced = std::move(traced), .rows = rows, .columns = columns};
}

MatrixScene product_scene(const TracedBlock& block, EventId id, std::vector<TracedTile> tiles) {
  const ProductForm form = *product_form(block.site(id).opcode);
  const std::uint32_t most_columns = form.by_warpgroup ? kMostWarpgroupColumns : kMostShownSide;
  MatrixScene scene{
      .headline = fmt::format("One instruction of one warp does {} multiply-adds", grouped(form.flops() / 2)),
      .tiles = {shown_tile("A", "", std::move(tiles[0])), shown_tile("B", "×", std::move(tiles[1]), most_columns),
                shown_tile("D", "=", std::move(tiles[3]), most_columns)},
      .addend = shown_tile("C", "", std::move(tiles[2])),
      .remark = "The trace does not have the values of so many registers."};
  if (!form.by_warpgroup) return scene;
  const TraceEvent& event = block.event(id);
  const auto product =
      operands_in<TracedProduct>(value_of(block.trace().warps[id.warp], event, std::countr_zero(event.mask())));
  const std::uint32_t top = id.warp % kWarpgroupWarps * form.d.rows;
  scene.headline = fmt::format("Four warps share a product of {} × {}; this one has rows {} to {}", form.m, form.n, top,
                               top + form.d.rows - 1);
  scene.remark = "The tensor cores read shared memory by themselves, later, so the trace has no values.";
  if (product.a_is_shared != 0) scene.tiles[0].in_shared = tile_of_a(form, product);
  scene.tiles[1].in_shared = tile_of_b(form, product);
  scene.tiles[1].is_by_columns = true;
  scene.tiles[0].row_shift = scene.tiles[2].row_shift = static_cast<std::int32_t>(top);
  return scene;
}

MatrixScene move_scene(const TracedBlock& block, EventId id, TracedTile tile) {
  const Site& site = block.site(id);
  const auto index = array_of(block.arrays(), block.trace().warps[id.warp], block.event(id));
  const Array* array = index ? &block.arrays()[*index] : nullptr;
  const std::string place =
      array != nullptr ? array_label(*array) : fmt::format("{} memory", space_name(block.event(id).space()));
  const bool loads = site.kind == SiteKind::Load;
  Fragment& fragment = tile.fragment;
  if (const std::optional<TileForm> form = tile_form(site.opcode)) {
    return {.headline = fmt::format("The warp {} a tile of {}: {} in each lane", loads ? "loads" : "stores", place,
                                    counted(fragment.rows * fragment.columns / kWarpSize, "element")),
            .tiles = {shown_tile(capitalised({form->operand}), "", tile)},
            .remark = "CUDA does not promise which lane holds which element. This is how an H100 does it."};
  }
  // These instructions move any 16 bits, so only the array tells what they mean.
  if (const Component type = component_of(site, array); type.is_half())
    fragment.type = type.is_bfloat ? ElementType::Bf16 : ElementType::F16;
  const std::uint32_t matrices = fragment.rows / kPhaseLanes;
  MatrixScene scene{.headline = fmt::format("{} {} rows {} {}: each lane {} 2 elements of each matrix",
                                            loads ? "ldmatrix reads" : "stmatrix writes", fragment.rows,
                                            loads ? "of" : "to", place, loads ? "gets" : "gives"),
                    .is_by_rows = true,
                    .remark = "The blue number beside each row is the lane that gives its address."};
  for (std::uint32_t matrix = 0; matrix < matrices; ++matrix) {
    ShownTile& shown = scene.tiles.emplace_back(shown_tile(fmt::format("M{}", matrix), "", tile));
    shown.first.row = matrix * kPhaseLanes;
    shown.rows = kPhaseLanes;
    shown.row_shift = -static_cast<std::int32_t>(shown.first.row);
  }
  return scene;
}

}  // namespace

std::optional<double> ShownTile::number(TileCell cell) const {
  if (traced.bits.empty()) return std::nullopt;
  return number_in(traced.fragment.type, traced.bits[cell.row * traced.fragment.columns + cell.column]);
}

std::string ShownTile::text(TileCell cell) const {
  const std::optional<double> value = number(cell);
  if (!value) return {};
  return is_integer(traced.fragment.type) ? fmt::format("{:.0f}", *value) : element_number_text(*value);
}

std::string ShownTile::cell_name(TileCell cell) const {
  return fmt::format("{}[{}][{}]", name, cell.row + row_shift, cell.column);
}

MatrixScene MatrixScene::of(const TracedBlock& block, EventId id) {
  const Site& site = block.site(id);
  std::vector<TracedTile> tiles = tiles_of(site, block.trace().warps[id.warp], id.index);
  if (tiles.empty())
    return {.headline = "There is no picture of this form of matrix instruction", .remark = site.opcode};
  if (site.kind != SiteKind::Matrix) return move_scene(block, id, std::move(tiles.front()));
  if (tiles.size() > 2) return product_scene(block, id, std::move(tiles));
  return {.headline = "movmatrix leaves each lane part of a column, where it had part of a row",
          .tiles = {shown_tile("Before", "", std::move(tiles[0])), shown_tile("After", "›", std::move(tiles[1]))},
          .remark = "The matrix is the same. Its elements have moved to other lanes."};
}

std::string MatrixScene::working(TileCell cell) const {
  const std::optional<double> sum = tiles[2].number(cell);
  if (!sum) return remark;
  return fmt::format("{} = {}: row {} of A times column {} of B, plus the {} that C had", tiles[2].cell_name(cell),
                     tiles[2].text(cell), cell.row, cell.column, addend->text(cell));
}

int merit_as_matrix(const TracedBlock& block, EventId id) {
  const Site& site = block.site(id);
  if (site.kind == SiteKind::Matrix) return 2;
  if (!is_matrix_instruction(site)) return 0;
  return run_of(site, block.trace().warps[id.warp], id.index).first == id.index ? 1 : 0;
}

}  // namespace wg::viz
