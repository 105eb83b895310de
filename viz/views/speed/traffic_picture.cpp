#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/analysis/costs/request_cost.h"
#include "core/explain/speed_words.h"
#include "viz/views/speed/speed_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kLevelHeight = 54;
constexpr float kPartRowHeight = 74;
constexpr std::size_t kShownParts = 7;

struct LevelFlow {
  double read = 0;
  double written = 0;
  const char* reading;
};

/// Reads are solid and writes are hatched, side by side, with their words on the right.
void paint_flow(const Frame& frame, Rect gap, const LevelFlow& flow, double most) {
  Canvas& canvas = frame.canvas;
  Rect words = gap.span(0.5F, 1);
  Rect room = gap.span(0, 0.5F).inset(size::kPad, 0);
  const auto width_of = [&](double bytes) {
    return bytes > 0 ? std::max(size::kLine, room.w * fraction(bytes, most)) : 0;
  };
  const float read = width_of(flow.read);
  const float written = width_of(flow.written);
  room = room.centered(read + written, room.h);
  if (read > 0) canvas.fill(room.cut_left(read), frame.theme.global);
  if (written > 0) canvas.hatch(room.cut_left(written), frame.theme.global);
  const bool has_two_rows = flow.written > 0 && words.h >= 2 * size::kTextRow;
  words = words.centered(words.w, (has_two_rows ? 2 : 1) * size::kTextRow);
  fitted_text(canvas, words.cut_top(size::kTextRow),
              fmt::format("{} {}", bytes_text(std::llround(flow.read)), flow.reading), font::kBody, frame.theme.text);
  if (has_two_rows)
    fitted_text(canvas, words, bytes_text(std::llround(flow.written)) + " written", font::kSmall, frame.theme.muted);
}

}  // namespace

void paint_hierarchy(const Frame& frame, Rect area, const Speed& speed) {
  Canvas& canvas = frame.canvas;
  const Flow& total = speed.traffic.total;
  const double written = total.l2_write_sectors * kSectorBytes;
  const std::array flows{LevelFlow{total.read_sectors * kSectorBytes, written, "asked for"},
                         LevelFlow{total.l2_read_sectors * kSectorBytes, written, "missed in L1"},
                         LevelFlow{total.dram_read_bytes, total.dram_write_bytes, "missed in L2"}};
  double most = 0;
  for (const LevelFlow& flow : flows) most = std::max(most, flow.read + flow.written);
  const std::array<std::string, 4> names{counted(frame.device().sm_count, "SM"), "L1, in each SM", "L2", "DRAM"};
  canvas.text(area.cut_top(size::kHeading), "Traffic from empty caches, modelled", font::kSmall, frame.theme.muted);
  const float gap = (area.h - kLevelHeight * names.size()) / flows.size();
  const Limit limit = speed.bound_by();
  for (std::size_t level = 0; level < names.size(); ++level) {
    const Rect box = area.cut_top(kLevelHeight);
    canvas.fill(box, frame.theme.raised, size::kPanelRadius);
    if (level > 0 && limit == static_cast<Limit>(level - 1))
      canvas.outline(box, frame.theme.waste, size::kPanelRadius, size::kLine);
    canvas.text(box, names.at(level), font::kTitle, frame.theme.text, Align::Center);
    if (level < flows.size()) paint_flow(frame, area.cut_top(gap), flows.at(level), most);
  }
}

void paint_part_times(const Frame& frame, Rect area, const Speed& speed) {
  Canvas& canvas = frame.canvas;
  fitted_text(canvas, area.cut_top(size::kHeading), "Time that each part alone would need", font::kSmall,
              frame.theme.muted);
  std::vector<std::pair<double, Limit>> parts{{speed.launch_ns, Limit::Launch}};
  for (std::size_t part = 0; part < kSpeedParts; ++part) {
    const auto limit = static_cast<Limit>(part);
    if (speed.parts[limit] > 0 || limit == Limit::Dram) parts.emplace_back(speed.parts[limit], limit);
  }
  std::ranges::sort(parts, std::greater());
  const std::size_t rows = std::clamp(static_cast<std::size_t>(area.h / (size::kTextRow + size::kPad + size::kGap)),
                                      std::size_t{2}, kShownParts);
  // That DRAM has little to do is worth a row.
  while (parts.size() > rows) parts.erase(parts.end() - (parts.back().second == Limit::Dram ? 2 : 1));
  const float height = std::min(kPartRowHeight, area.h / static_cast<float>(parts.size()));
  const Limit bound = speed.bound_by() == Limit::Tail ? speed.parts.slowest() : speed.bound_by();
  for (const auto& [ns, limit] : parts) {
    Rect row = area.cut_top(height);
    Rect words = row.cut_top(size::kTextRow);
    const bool is_in_l2 = limit == Limit::Dram && ns == 0 && speed.traffic.touched_bytes > 0;
    words.cut_right(
        canvas.text(words, is_in_l2 ? "stays in L2" : duration_text(ns), font::kBody, frame.theme.text, Align::Right) +
        size::kGap);
    fitted_text(canvas, words, limit_title(limit), limit == bound ? font::kTitle : font::kBody, frame.theme.text);
    const bool is_limit = limit == bound && limit != Limit::Launch;
    meter(canvas, row.cut_top(size::kPad), fraction(ns, parts.front().first),
          is_limit ? frame.theme.waste : frame.theme.accent);
  }
}

}  // namespace wg::viz
