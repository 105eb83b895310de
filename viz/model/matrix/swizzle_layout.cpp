#include "viz/model/matrix/swizzle_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

namespace wg::viz {
namespace {

constexpr std::uint64_t kBankRowBytes = kBanks * kBankBytes;
constexpr std::uint64_t kLeastDrawnRows = 8;
constexpr std::uint64_t kRoomyDrawnRows = 16;
constexpr std::uint64_t kMostDrawnRows = 32;
constexpr float kTallestPiece = 56;
constexpr float kWidestSide = 760;
constexpr float kSidesGap = 44;
constexpr float kPieceRowNamesWidth = 46;
constexpr float kBankCurveBand = 40;

/// The lowest and the highest row that some lanes reach.
std::pair<std::uint64_t, std::uint64_t> rows_reached(const SwizzleScene& scene, LaneMask lanes) {
  std::pair<std::uint64_t, std::uint64_t> range{scene.rows - 1, 0};
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t row =
        std::min((scene.plain.addresses[std::countr_zero(lanes)] - scene.base) / scene.row_bytes, scene.rows - 1);
    range = {std::min(range.first, row), std::max(range.second, row)};
  }
  return {range.first - range.first % kLeastDrawnRows, std::max(range.first, range.second)};
}

void place_pieces(SwizzleLayout::Side& side, const SwizzleLayout& layout, const SwizzleScene& scene, Swizzle swizzle,
                  Rect grid) {
  const std::uint32_t piece = swizzle.piece_bytes;
  const auto banks_of = [&](std::uint64_t offset) {
    return static_cast<std::uint32_t>((scene.base + offset) % kBankRowBytes / piece);
  };
  std::map<std::uint64_t, LaneMask> users;
  Request served = scene.plain;
  served.copy.reset();
  for (LaneMask lanes = scene.plain.mask; lanes != 0; lanes &= lanes - 1) {
    const std::uint32_t lane = std::countr_zero(lanes);
    const std::uint64_t offset = scene.plain.addresses[lane] - scene.base;
    users[offset - offset % piece] |= 1U << lane;
    served.addresses[lane] = scene.base + swizzle.moved(offset);
  }
  side.turns.resize(side.banks.count);
  for (std::uint32_t banks = 0; banks < side.banks.count; ++banks) {
    served.mask = 0;
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (has_lane(layout.phase, lane) && banks_of(served.addresses[lane] - scene.base) == banks)
        served.mask |= 1U << lane;
    }
    side.turns[banks] = static_cast<std::uint32_t>(cost_of(served).cost);
  }
  // Of a long row, only the part that goes once across the banks is drawn.
  const bool is_long = scene.row_bytes >= 2 * kBankRowBytes;
  const std::uint64_t reached =
      (scene.plain.addresses[std::countr_zero(layout.phase) % kWarpSize] - scene.base) % scene.row_bytes;
  const std::uint64_t left = is_long ? reached - reached % kBankRowBytes : 0;
  const std::uint64_t columns = (is_long ? std::min(kBankRowBytes, scene.row_bytes - left) : scene.row_bytes) / piece;
  const float gap = columns > 16 ? size::kHair : size::kLine;
  for (std::uint32_t row = 0; row < layout.rows; ++row) {
    for (std::uint64_t column = 0; column < columns; ++column) {
      const std::uint64_t offset = (layout.first_row + row) * scene.row_bytes + left + column * piece;
      const std::uint64_t held = swizzle.moved(offset);
      const auto used = users.find(held);
      side.pieces.push_back({grid.row(row, layout.rows, gap).column(column, columns, gap), held / scene.row_bytes,
                             held % scene.row_bytes / piece, banks_of(offset), used != users.end() ? used->second : 0});
    }
  }
}

}  // namespace

SwizzleLayout SwizzleLayout::of(const SwizzleScene& scene, std::uint32_t lane, Rect area) {
  SwizzleLayout layout{.phase = scene.phase_of(lane)};
  auto [first, last] = rows_reached(scene, scene.plain.mask);
  if (last - first >= kRoomyDrawnRows) std::tie(first, last) = rows_reached(scene, layout.phase);
  layout.first_row = first;
  layout.rows = static_cast<std::uint32_t>(
      std::min(std::clamp(last - first + 1, kLeastDrawnRows, kMostDrawnRows), scene.rows - first));
  const float below = kBankCurveBand + size::kControl + font::kTitle.size + 2 * size::kHeading + size::kTextRow;
  const float height = std::min(area.h - size::kHeading - below, kTallestPiece * static_cast<float>(layout.rows));
  const std::uint32_t count = scene.kind == SwizzleScene::Kind::Absent ? 1 : 2;
  const Rect sides = count == 1 ? area.centered(std::min(area.w, kWidestSide), area.h) : area;
  for (std::uint32_t index = 0; index < count; ++index) {
    Rect room = sides.column(index, count, kSidesGap);
    Side& side = layout.sides.emplace_back();
    side.row_names = room.cut_left(kPieceRowNamesWidth);
    side.title = room.cut_top(size::kHeading);
    const Rect grid = room.cut_top(height);
    side.row_names = {side.row_names.x, grid.y, side.row_names.w, grid.h};
    room.cut_top(kBankCurveBand);
    const auto cells = static_cast<std::uint32_t>(kBankRowBytes / scene.swizzle.piece_bytes);
    side.banks = {room.cut_top(size::kControl), cells, cells > 16 ? size::kHair : size::kLine};
    side.bank_names = {room.cut_top(font::kTitle.size), static_cast<std::uint32_t>(kLeastDrawnRows), size::kLine};
    side.verdict = room.cut_top(size::kHeading);
    place_pieces(side, layout, scene, index == 0 ? Swizzle{scene.swizzle.piece_bytes, 1, kBankRowBytes} : scene.swizzle,
                 grid);
  }
  area.cut_top(layout.sides.front().verdict.bottom() - area.y);
  layout.key = area.cut_top(size::kTextRow);
  layout.remark = area.cut_top(size::kHeading);
  return layout;
}

const SwizzleLayout::Piece* SwizzleLayout::piece_at(const Mouse& mouse) const {
  for (const Side& side : sides) {
    for (const Piece& piece : side.pieces) {
      if (mouse.point() && piece.rect.contains(*mouse.point())) return &piece;
    }
  }
  return nullptr;
}

Response respond(const SwizzleLayout& layout, const SwizzleScene& scene, std::uint32_t warp, const Mouse& mouse) {
  const SwizzleLayout::Piece* piece = layout.piece_at(mouse);
  if (piece == nullptr) return {};
  const std::uint32_t banks = scene.swizzle.piece_bytes / kBankBytes;
  const std::uint32_t first = piece->banks * banks;
  std::string tip =
      fmt::format("Piece {} of row {}, in {}", piece->column, piece->row,
                  banks == 1 ? fmt::format("bank {}", first) : fmt::format("banks {} to {}", first, first + banks - 1));
  const bool is_used = scene.has_lanes && piece->lanes != 0;
  const std::uint32_t lane = std::countr_zero(piece->lanes);
  if (is_used) tip += fmt::format(", for lane {}", lane);
  return Response::of(std::move(tip), is_used && mouse.clicked, action::SelectThread{warp, lane});
}

}  // namespace wg::viz
