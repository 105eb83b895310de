#include "viz/model/findings/finding_layout.h"

#include <algorithm>
#include <cmath>

#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr float kMomentCardHeight = 170;
constexpr float kSingleCardWidth = 620;
/// Between two cards, for what does not lie between them.
constexpr float kMiddleWidth = 170;
constexpr float kFindingCurveBand = 72;
constexpr float kBarrierHeight = 44;
constexpr float kWarpLabelWidth = 96;
constexpr float kMaxWarpHeight = 34;

}  // namespace

FindingLayout FindingLayout::of(const Kernel& kernel, const Finding& finding, Rect area) {
  const Moment& first = finding.moments.front();
  FindingLayout layout{.reaches_memory = is_access(kernel.sites[first.site()].kind) || first.space() != Space::None};
  area.cut_top(size::kGap);
  Rect top = area.cut_top(kMomentCardHeight);
  if (finding.moments.size() > 1) {
    const float width = (top.w - kMiddleWidth) / 2;
    layout.cards = {top.cut_left(width), top.cut_right(width)};
    layout.between = top;
  } else {
    layout.cards = {top.centered(std::min(top.w, kSingleCardWidth), top.h)};
  }
  if (layout.reaches_memory) area.cut_top(kFindingCurveBand);
  layout.rest = area;
  return layout;
}

std::vector<Point> FindingLayout::sources() const {
  std::vector<Point> points(cards.size());
  std::ranges::transform(cards, points.begin(), &Rect::bottom_center);
  return points;
}

std::optional<std::size_t> FindingLayout::card_at(const Mouse& mouse) const {
  if (!mouse.point()) return std::nullopt;
  return index_at(*mouse.point(), cards.size(), [this](std::uint32_t index) { return cards[index]; });
}

Response respond(const FindingLayout& layout, std::size_t finding, const Mouse& mouse) {
  const std::optional<std::size_t> moment = layout.card_at(mouse);
  return moment ? Response::of({}, mouse.clicked, action::ShowFinding{finding, *moment}) : Response{};
}

FindingThreadsLayout FindingThreadsLayout::of(std::span<const Rect> cards, Dim3 block, Rect area) {
  FindingThreadsLayout layout{.warps = warps_in(block)};
  area.cut_top(size::kPad + size::kGap);
  const Rect bars = area.cut_top(kBarrierHeight);
  for (const Rect& card : cards) layout.bars.push_back({card.x, bars.y, card.w, bars.h});
  area.cut_top(size::kGap);
  layout.title = area.cut_top(size::kHeading);
  const auto warps = static_cast<float>(layout.warps);
  area.h = std::min(area.h, warps * kMaxWarpHeight);
  layout.labels = area.cut_left(kWarpLabelWidth);
  layout.cells = area;
  layout.label_step =
      static_cast<std::uint32_t>(std::clamp(std::ceil(font::kSmall.size * warps / area.h), 1.0F, warps));
  return layout;
}

Rect FindingThreadsLayout::cell(std::uint32_t warp, std::uint32_t lane) const {
  return cells.column(lane, kWarpSize, size::kLine).row(warp, warps, warps > 8 ? size::kHair : size::kLine);
}

}  // namespace wg::viz
