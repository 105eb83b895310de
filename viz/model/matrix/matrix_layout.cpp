#include "viz/model/matrix/matrix_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wg::viz {
namespace {

constexpr float kMatrixLanesHeight = 42;
constexpr float kSignWidth = 40;
constexpr float kRowNamesWidth = 34;
constexpr float kLargestTileCell = 56;
constexpr float kUnlabelledCell = 16;
constexpr float kRegisterHeight = 38;
constexpr float kRegisterNameWidth = 38;
constexpr float kLeastPartWidth = 36;
constexpr std::uint32_t kMostRegisterRows = 4;
constexpr std::uint32_t kMostPartsShown = 4;

/// The text that takes most room, near enough.
std::string longest_text(const ShownTile& tile) {
  std::string longest;
  for (std::uint32_t row = 0; row < tile.rows; ++row) {
    for (std::uint32_t column = 0; column < tile.columns; ++column) {
      const std::size_t length = tile.text({tile.first.row + row, column}).size();
      if (length > longest.size()) longest.assign(length, '0');
    }
  }
  return longest;
}

/// Those that hold something of the part that is drawn, in as many rows as they need from the top of `room`.
std::vector<MatrixLayout::Register> place_registers(const ShownTile& tile, Rect room, float text_width) {
  const Fragment& fragment = tile.traced.fragment;
  std::vector<MatrixLayout::Register> registers;
  if (tile.in_shared) return registers;
  const std::uint32_t parts = fragment.parts() <= kMostPartsShown ? fragment.parts() : 1;
  const float width =
      kRegisterNameWidth + static_cast<float>(parts) * std::max(text_width + size::kGap, kLeastPartWidth);
  const std::uint32_t across =
      std::bit_floor(std::max(1U, static_cast<std::uint32_t>((room.w + size::kGap) / (width + size::kGap))));
  for (std::uint32_t reg = 0; reg < fragment.distinct_registers() && registers.size() < across * kMostRegisterRows;
       ++reg) {
    if (!tile.shows(fragment.cell_of({0, reg, 0}))) continue;
    const auto place = static_cast<std::uint32_t>(registers.size());
    const std::uint32_t row = place / across;
    Rect box = room.column(place % across, across, size::kGap);
    box = {box.x, room.y + static_cast<float>(row) * (kRegisterHeight + size::kTight), std::min(box.w, 1.5F * width),
           kRegisterHeight};
    const Rect name = box.cut_left(kRegisterNameWidth);
    registers.push_back({reg, name, {box, parts, size::kHair}});
  }
  return registers;
}

/// By tile: how wide a cell must be for its labels. Sets which those are.
std::vector<float> choose_labels(MatrixLayout& layout, const MatrixScene& scene, std::span<const std::string> longest,
                                 float room, const ScreenMetrics& metrics) {
  using enum MatrixLayout::Labels;
  std::vector<float> widths(scene.tiles.size());
  for (const auto& [labels, font] :
       {std::pair(Values, font::kBody), std::pair(Values, font::kTiny), std::pair(Lanes, font::kTiny)}) {
    if (labels == Values && longest.back().empty()) continue;
    float all = 0;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const float margin = labels == Lanes ? size::kHair : font.size > font::kTiny.size ? size::kGap : size::kTight;
      widths[i] = std::max(metrics.text_width(labels == Values ? longest[i] : "00", font) + margin, font.size * 0.8F);
      if (scene.tiles[i].in_shared) widths[i] = kUnlabelledCell;
      all += widths[i] * static_cast<float>(scene.tiles[i].columns);
    }
    layout.labels = all <= room ? labels : None;
    layout.font = font;
    if (all > room && labels != Lanes) continue;
    // What is left over goes to the narrowest that have labels.
    const auto widened = [&](std::size_t i, float least) {
      return scene.tiles[i].in_shared ? widths[i] : std::max(widths[i], least);
    };
    for (auto least = static_cast<int>(kLargestTileCell); all < room && least > 0; --least) {
      float wider = 0;
      for (std::size_t i = 0; i < widths.size(); ++i)
        wider += widened(i, least) * static_cast<float>(scene.tiles[i].columns);
      if (wider > room) continue;
      for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = widened(i, least);
      break;
    }
    for (float& width : widths) width *= std::min(1.0F, room / all);
    break;
  }
  return widths;
}

}  // namespace

MatrixLayout MatrixLayout::of(const MatrixScene& scene, Rect area, const ScreenMetrics& metrics) {
  MatrixLayout layout{.lanes = {area.cut_top(kMatrixLanesHeight), kWarpSize, size::kLine}};
  area.cut_top(size::kGap);
  layout.remark = area.cut_bottom(size::kHeading);
  if (scene.tiles.empty()) return layout;
  std::vector<std::string> longest(scene.tiles.size());
  std::ranges::transform(scene.tiles, longest.begin(), longest_text);
  const auto count = static_cast<float>(scene.tiles.size());
  const float between = scene.is_by_rows ? size::kGap : kSignWidth;
  const float names = scene.is_by_rows ? kRowNamesWidth : 0;
  const float margins = (count - 1) * between + count * names;
  const std::vector<float> widths = choose_labels(layout, scene, longest, area.w - margins, metrics);
  float width = margins;
  for (std::size_t i = 0; i < widths.size(); ++i) width += widths[i] * static_cast<float>(scene.tiles[i].columns);

  Rect row = area.centered(width, area.h);
  float registers_height = 0;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    Tile& tile = layout.tiles.emplace_back();
    tile.sign = row.cut_left(i == 0 ? 0 : between);
    tile.row_names = row.cut_left(names);
    tile.grid = row.cut_left(widths[i] * static_cast<float>(scene.tiles[i].columns));
    tile.title = tile.grid.cut_top(size::kHeading);
    tile.registers = place_registers(scene.tiles[i], {tile.grid.x, 0, tile.grid.w, 0},
                                     metrics.text_width(longest[i].empty() ? "[00][00]" : longest[i], font::kSmall));
    if (!tile.registers.empty()) registers_height = std::max(registers_height, tile.registers.back().name.bottom());
  }
  const auto rows = static_cast<float>(std::ranges::max(scene.tiles, {}, &ShownTile::rows).rows);
  const float room = area.h - 2 * size::kHeading - 2 * size::kGap - registers_height;
  const float pitch = std::max(1.0F, std::min({room / rows, kLargestTileCell, 1.4F * std::ranges::max(widths)}));
  if (pitch < layout.font.size) layout.font = font::kTiny;
  if (pitch < layout.font.size) layout.labels = Labels::None;
  const float least_rows = static_cast<float>(std::ranges::min(scene.tiles, {}, &ShownTile::rows).rows);
  area.cut_top(size::kHeading + pitch * rows + size::kGap);
  layout.registers_title = {layout.tiles.front().grid.x, area.y, area.right() - layout.tiles.front().grid.x,
                            size::kHeading};
  area.cut_top(size::kHeading);
  for (std::size_t i = 0; i < widths.size(); ++i) {
    Tile& tile = layout.tiles[i];
    tile.grid.h = tile.row_names.h = pitch * static_cast<float>(scene.tiles[i].rows);
    tile.sign.y = tile.row_names.y = tile.grid.y;
    tile.sign.h = pitch * least_rows;
    for (Register& reg : tile.registers) reg.name.y = reg.parts.area.y = area.y + reg.name.y;
  }
  layout.remark.y = std::min(layout.remark.y, area.y + registers_height + size::kPad);
  return layout;
}

Rect MatrixLayout::cell(const MatrixScene& scene, Spot spot) const {
  const ShownTile& shown = scene.tiles[spot.tile];
  return tiles[spot.tile].grid.row(spot.cell.row - shown.first.row, shown.rows).column(spot.cell.column, shown.columns);
}

MatrixFocus focus_of(const MatrixLayout& layout, const MatrixScene& scene, std::uint32_t lane, const Mouse& mouse) {
  if (!mouse.point()) return {lane};
  const Point at = *mouse.point();
  if (const std::optional<std::uint32_t> pointed = layout.lanes.cell_at(at)) return {*pointed};
  for (std::size_t index = 0; index < layout.tiles.size(); ++index) {
    const ShownTile& shown = scene.tiles[index];
    const Fragment& fragment = shown.traced.fragment;
    if (const Rect grid = layout.tiles[index].grid; grid.contains(at)) {
      const auto step = [](float share, std::uint32_t count) {
        return std::min(static_cast<std::uint32_t>(share * static_cast<float>(count)), count - 1);
      };
      const TileCell cell{shown.first.row + step((at.y - grid.y) / grid.h, shown.rows),
                          step((at.x - grid.x) / grid.w, shown.columns)};
      return {shown.in_shared ? lane : fragment.holder_of(cell).lane, MatrixLayout::Spot{index, cell}};
    }
    for (const MatrixLayout::Register& reg : layout.tiles[index].registers) {
      const std::optional<std::uint32_t> part = reg.parts.cell_at(at);
      if (!part) continue;
      const TileCell cell = fragment.cell_of({lane, reg.number, *part});
      if (shown.shows(cell)) return {lane, MatrixLayout::Spot{index, cell}};
    }
  }
  return {lane};
}

Response respond(const MatrixLayout& layout, const MatrixScene& scene, const TracedBlock& block, std::uint32_t warp,
                 std::uint32_t lane, const Mouse& mouse) {
  const MatrixFocus focus = focus_of(layout, scene, lane, mouse);
  std::string tip;
  if (focus.spot) {
    const ShownTile& shown = scene.tiles[focus.spot->tile];
    const Fragment& fragment = shown.traced.fragment;
    const TileCell cell = focus.spot->cell;
    tip = shown.cell_name(cell);
    if (const std::optional<double> number = shown.number(cell)) tip += fmt::format(" = {:.10g}", *number);
    if (shown.in_shared) {
      const std::uint32_t address = shown.is_by_columns
                                        ? shown.in_shared->address_of(cell.column, cell.row)
                                        : shown.in_shared->address_of(cell.row + shown.row_shift, cell.column);
      tip += ": " + block.element(Space::Shared, address);
    } else {
      const Holder holder = fragment.holder_of(cell);
      tip += fmt::format(": lane {}, register {}", holder.lane, holder.reg);
      if (fragment.parts() > 1) tip += fmt::format(", part {}", holder.part);
    }
  }
  return Response::of(std::move(tip), mouse.clicked && focus.lane != lane, action::SelectThread{warp, focus.lane});
}

}  // namespace wg::viz
