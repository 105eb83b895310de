#include "viz/model/block/bank_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace wg::viz {
namespace {

constexpr std::uint64_t kRowBytes = kBanks * kBankBytes;
constexpr std::uint64_t kMaxRows = 36;
constexpr float kMaxRowHeight = 52;

std::map<std::uint64_t, BankLayout::Use> bank_uses_of(const EventDetail& event) {
  std::map<std::uint64_t, BankLayout::Use> uses;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(event.request.mask, lane)) continue;
    BankLayout::Use& use = uses[event.request.addresses[lane] / kBankBytes];
    use.wavefront = std::max(use.wavefront, wavefront_of(event, lane));
    use.lanes |= 1U << lane;
  }
  return uses;
}

/// `rows` are addresses over 128.
void place_words(BankLayout& layout, const std::set<std::uint64_t>& rows, Rect grid, float pixel) {
  const float gap = grid.h / static_cast<float>(rows.size()) > size::kPad ? size::kLine : pixel;
  grid.cut_bottom(gap);
  layout.cells.reserve(rows.size() * kBanks);
  std::size_t index = 0;
  for (const std::uint64_t row : rows) {
    const CellRow banks{grid.row(index++, rows.size(), gap), kBanks, size::kLine};
    for (std::uint32_t bank = 0; bank < kBanks; ++bank) {
      BankLayout::Cell& cell = layout.cells.emplace_back(banks.cell(bank), row * kBanks + bank);
      const auto use = layout.uses.find(cell.word);
      if (use == layout.uses.end()) continue;
      cell.use = use->second;
      bank = std::min(bank + layout.banks_per_access, kBanks) - 1;
      cell.rect.w = banks.cell(bank).right() - cell.rect.x;
    }
  }
}

}  // namespace

std::size_t wavefront_of(const EventDetail& event, std::uint32_t lane) {
  const auto found = std::ranges::find_if(event.wavefronts, [&](LaneMask lanes) { return has_lane(lanes, lane); });
  return found == event.wavefronts.end() ? 0 : static_cast<std::size_t>(found - event.wavefronts.begin());
}

BankLayout BankLayout::of(const EventDetail& event, const Array* array, Rect area, const ScreenMetrics& metrics) {
  BankLayout layout{.banks = {area.cut_top(font::kTitle.size), kBanks, size::kLine},
                    .space = event.request.space,
                    .banks_per_access = std::max(1U, event.request.bytes / kBankBytes),
                    .uses = bank_uses_of(event),
                    .has_whole_array = array != nullptr && array->bytes / kRowBytes < kMaxRows};
  std::set<std::uint64_t> rows;
  for (const auto& [word, use] : layout.uses) rows.insert(word / kBanks);
  for (std::uint64_t at = 0; layout.has_whole_array && at < array->base % kRowBytes + array->bytes; at += kRowBytes)
    rows.insert((array->base + at) / kRowBytes);

  const auto count = static_cast<float>(rows.size());
  const float room = area.h - size::kHeading - size::kTextRow - size::kTight;
  const float pitch = std::max(1.0F, std::floor(std::min(room / count, kMaxRowHeight) / metrics.pixel)) * metrics.pixel;
  place_words(layout, rows, area.cut_top(pitch * count), metrics.pixel);
  area.cut_top(size::kTight);
  layout.caption = area.cut_top(size::kHeading);
  Rect row = area.cut_top(size::kTextRow);
  layout.wavefronts_label = row.cut_left(metrics.text_width("32 wavefronts served", font::kSmall) + size::kPad);
  layout.wavefronts = {row.inset(0, size::kTight), static_cast<std::uint32_t>(event.wavefronts.size()), size::kLine,
                       kWarpSize};
  return layout;
}

std::optional<std::uint64_t> BankLayout::word_at(Point point) const {
  // A wide access is named by its first word, and so only in that word's column.
  const std::optional<std::uint32_t> bank = banks.cell_at({point.x, banks.area.y});
  const auto index = bank ? index_at(point, cells.size(), [this](std::uint32_t i) { return cells[i].rect; }) : bank;
  return index && cells[*index].word % kBanks == *bank ? std::optional(cells[*index].word) : std::nullopt;
}

Response respond(const BankLayout& layout, const TracedBlock& block, const Mouse& mouse) {
  const auto word = mouse.point() ? layout.word_at(*mouse.point()) : std::nullopt;
  if (!word) return {};
  return {fmt::format("{} in bank {}", block.element(layout.space, *word * kBankBytes), *word % kBanks)};
}

}  // namespace wg::viz
