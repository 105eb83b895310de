#include "viz/model/sizing/limits_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kLimitBarHeight = 44;
constexpr std::size_t kMaxDrawnLimits = 2;

std::string excess_text(const BrokenLimit& limit) {
  const auto amount = [&](std::uint64_t number) {
    return limit.resource == Resource::SharedMemory ? grouped(number) + " B" : grouped(number);
  };
  return fmt::format("{} where {} is the most: {} too many.", amount(limit.asked), amount(limit.allowed),
                     amount(limit.asked - limit.allowed));
}

}  // namespace

LimitsLayout LimitsLayout::of(std::span<const BrokenLimit> broken, Rect area, const ScreenMetrics& metrics) {
  LimitsLayout layout;
  for (const BrokenLimit& limit : broken.first(std::min(broken.size(), kMaxDrawnLimits))) {
    Limit placed{.limit = &limit,
                 .title = area.cut_top(size::kHeading),
                 .bar = area.cut_top(kLimitBarHeight),
                 .split = std::clamp(fraction(limit.allowed, limit.asked), 0.02F, 0.98F),
                 .sentence = excess_text(limit)};
    area.cut_top(size::kGap);
    placed.words = area.cut_top(metrics.paragraph_height(placed.sentence, font::kSmall, area.w));
    area.cut_top(size::kGap);
    layout.limits.push_back(std::move(placed));
  }
  if (broken.front().resource == Resource::Blocks) return layout;

  Rect words = area.cut_bottom(3 * size::kTextRow);
  words.cut_top(size::kTight);
  area = area.cut_bottom(std::min(area.h, 3 * size::kControl));
  const std::array sms{area.column(0, 2, size::kPad), area.column(1, 2, size::kPad)};
  area.cut_top(size::kTextRow);
  layout.overhang = Overhang{sms, area.inset(size::kGap), words};
  return layout;
}

}  // namespace wg::viz
