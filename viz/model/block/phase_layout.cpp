#include "viz/model/block/phase_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "viz/model/block/bank_layout.h"

namespace wg::viz {
namespace {

constexpr float kTallestTurn = 52;

std::uint32_t first_bank_of(const EventDetail& event, std::uint32_t lane) {
  return event.request.addresses[lane] / kBankBytes % kBanks;
}

}  // namespace

Rect PhaseLayout::Phase::cell(std::uint32_t turn, std::uint32_t group) const {
  return turns.row(turn, kPhaseLanes, size::kLine).column(group, banks.count, banks.gap);
}

PhaseLayout PhaseLayout::of(const EventDetail& event, const CellRow& lanes, Rect area) {
  PhaseLayout layout;
  const float height = std::min(area.h - font::kTitle.size - 2 * size::kTextRow - size::kHeading - size::kGap,
                                kPhaseLanes * kTallestTurn);
  std::size_t served = 0;
  for (std::uint32_t index = 0; index < layout.phases.size(); ++index) {
    Rect room = Rect{lanes.area.x, area.y, lanes.area.w, area.h}.column(index, layout.phases.size(), size::kPad);
    Phase& phase = layout.phases[index];
    phase.banks = {room.cut_top(font::kTitle.size), kPhaseLanes, size::kHair};
    phase.turns = room.cut_top(height);
    room.cut_top(size::kTight);
    phase.title = room.cut_top(size::kTextRow);
    phase.verdict = room.cut_top(size::kTextRow);
    phase.first_wavefront = served;
    for (std::uint32_t lane = index * kPhaseLanes; lane < (index + 1) * kPhaseLanes; ++lane) {
      if (!has_lane(event.request.mask, lane)) continue;
      const auto turn = static_cast<std::uint32_t>(wavefront_of(event, lane) - served);
      phase.wavefronts = std::max(phase.wavefronts, turn + 1);
      layout.rows[lane] = phase.cell(turn, first_bank_of(event, lane) * kPhaseLanes / kBanks);
    }
    served += phase.wavefronts;
  }
  area.cut_top(layout.phases.front().verdict.bottom() + size::kTight - area.y);
  layout.caption = area;
  return layout;
}

Response respond(const PhaseLayout& layout, const EventDetail& event, const TracedBlock& block, const Mouse& mouse) {
  const auto lane = mouse.point()
                        ? index_at(*mouse.point(), kWarpSize, [&](std::uint32_t each) { return layout.rows[each]; })
                        : std::nullopt;
  if (!lane) return {};
  const std::uint32_t bank = first_bank_of(event, *lane);
  return Response::of(fmt::format("Lane {} gives the row at {}, in banks {} to {}", *lane,
                                  block.element(Space::Shared, event.request.addresses[*lane]), bank, bank + 3),
                      mouse.clicked, action::SelectThread{event.id.warp, *lane});
}

}  // namespace wg::viz
