#include "viz/model/motion/cell_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"
#include "viz/model/motion/motion_words.h"

namespace wg::viz {
namespace {

/// The width of a digit of the mono face, as a share of the font's size.
constexpr float kDigitShare = 0.49F;
constexpr float kNumberMargin = 7;
constexpr float kCellsBetweenSlices = 0.5F;
constexpr float kCellPanelGap = 36;

Spot spot_in(Spot size, std::int64_t index) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

std::size_t longest_number(const BlockMoment& now, std::uint32_t array) {
  constexpr std::size_t kMostLetters = 6;
  constexpr std::size_t kSamples = 512;
  const BlockFlow& flow = now.flow();
  std::size_t longest = 1;
  // An odd stride, so that it meets every array of a loop.
  const std::size_t stride = flow.slots().size() / kSamples | 1U;
  for (std::size_t index = 0; index < flow.slots().size(); index += stride) {
    const Slot& slot = flow.slots()[index];
    if (slot.array != array) continue;
    const Touch& touch =
        flow.touches()[slot.writes.empty() ? slot.first_fetch % flow.touches().size() : slot.writes.back()];
    if (touch.is_known && touch.slot == index) longest = std::max(longest, brief_number(slot.type, touch.bits).size());
  }
  // A small array is shown whole, with what other blocks write.
  const Geometry& geometry = flow.geometry(array);
  if (flow.array(array).space != Space::Shared && geometry.cells() <= kSamples) {
    const BlockMoment end = now.at_end();
    for (std::int64_t index = 0; std::cmp_less(index, geometry.cells()); ++index) {
      const CellContent content = end.content(array, spot_in(geometry.size, index));
      if (content.state == CellContent::State::Value)
        longest = std::max(longest, brief_number(content.type, content.bits).size());
    }
  }
  return std::min(longest, kMostLetters);
}

/// Sizes the grid, and returns the room that the panel takes.
Point size_panel(CellPanel& panel, float width, CellScale scale, const ScreenMetrics& metrics) {
  const auto letters = static_cast<float>(panel.letters);
  const float least_width = std::ceil(letters * kDigitShare * font::kTiny.size + kNumberMargin);
  // A vector reads best in one row, even in smaller cells.
  constexpr float kLeastUnwrapped = 36;
  const float unwrapped = std::floor(width / panel.window.size().x);
  if (panel.is_line && unwrapped >= std::max(least_width, kLeastUnwrapped))
    scale.pitch = std::min(scale.pitch, unwrapped);
  panel.pitch = {scale.pitch, scale.pitch};
  panel.font.size = 0;
  if (scale.has_numbers) {
    panel.pitch.x = std::max(scale.pitch, least_width);
    const float by_width = (panel.pitch.x - kNumberMargin) / (letters * kDigitShare);
    panel.font.size = std::max(font::kTiny.size, std::floor(std::min(by_width, 0.64F * scale.pitch)));
  }
  const Spot size = panel.window.size();
  if (panel.is_line) {
    const auto most = static_cast<std::uint64_t>(std::max(1.0F, width / panel.pitch.x));
    panel.across = std::cmp_less_equal(size.x, most) ? size.x : static_cast<std::int64_t>(std::bit_floor(most));
    panel.grid.w = panel.across * panel.pitch.x;
    const std::int64_t rows = (size.x + panel.across - 1) / panel.across;
    panel.grid.h = rows * panel.pitch.y;
  } else {
    const Point slice{(size.x + kCellsBetweenSlices) * panel.pitch.x, (size.y + kCellsBetweenSlices) * panel.pitch.y};
    panel.across = std::clamp<std::int64_t>(static_cast<std::int64_t>(width / slice.x), 1, size.z);
    panel.grid.w = panel.across * slice.x - kCellsBetweenSlices * panel.pitch.x;
    const std::int64_t rows = (size.z + panel.across - 1) / panel.across;
    panel.grid.h = rows * slice.y - kCellsBetweenSlices * panel.pitch.y;
  }
  panel.has_footnotes = panel.is_line && scale.has_numbers && panel.across == size.x && size.x > 1;
  const float words = metrics.text_width(panel.name, font::kLargeCode) + size::kPad +
                      metrics.text_width(panel.note, font::kSmall) +
                      (panel.is_whole() ? 0 : size::kHeading + size::kGap);
  panel.title.w = std::max(panel.grid.w, std::min(words, width));
  panel.title.h = size::kHeading;
  return {panel.title.w, panel.title.h + panel.grid.h + (panel.has_footnotes ? size::kTextRow : 0)};
}

void mark_shared_cell(PanelCell& cell, const CellContent& content, const BlockMoment& now, std::uint32_t array) {
  const ArrayUse& use = now.staging().arrays[array];
  cell.is_lit = content.state != CellContent::State::Unwritten;
  cell.is_read_unwritten = !cell.is_lit && now.reads_unwritten() && content.slot != nullptr &&
                           content.slot->fetches > 0 && content.slot->first_fetch < now.ended();
  if (content.write == nullptr) return;
  cell.is_halo = use.is_halo(cell.spot);
  cell.is_filler = use.is_staged && content.write->kind == TouchKind::Write && content.write->inputs == 0;
  cell.is_never_read = now.moment().is_end && !now.flow().is_cut() && content.write->readers == 0;
}

}  // namespace

CellPanel CellPanel::of(const BlockMoment& now, std::uint32_t array, Spot size, SpotBox focus, Spot centre) {
  const Array& source = now.flow().array(array);
  const Geometry& geometry = now.flow().geometry(array);
  CellPanel panel{.array = array,
                  .space = source.space,
                  .name = source.name,
                  .whole = geometry.size,
                  .is_line = geometry.rank == 1,
                  .letters = longest_number(now, array)};
  for (const auto axis : {&Spot::x, &Spot::y, &Spot::z}) {
    const std::int64_t length = std::min(size.*axis, geometry.size.*axis);
    const bool holds_focus = !focus.empty() && focus.size().*axis <= length;
    const std::int64_t first =
        holds_focus ? focus.low.*axis - (length - focus.size().*axis) / 2 : centre.*axis - length / 2;
    panel.window.low.*axis = std::clamp<std::int64_t>(first, 0, geometry.size.*axis - length);
    panel.window.high.*axis = panel.window.low.*axis + length;
  }
  if (source.space == Space::Constant) panel.note = "constant";
  if (!panel.is_whole()) {
    const std::string first = element_text(source, source.base + geometry.byte_of(panel.window.low));
    panel.note =
        fmt::format("{}, from {}", extents_text(source), first.substr(std::min(first.size(), source.name.size())));
  } else if (panel.note.empty() && geometry.cells() > 64) {
    panel.note = extents_text(source);
  }
  return panel;
}

Rect CellPanel::rect_of(Spot spot) const {
  const Spot at = spot - window.low;
  const Spot size = window.size();
  const auto whole_rows = [this](std::int64_t index) {
    const std::int64_t rows = index / across;
    return static_cast<float>(rows);
  };
  const Point place = is_line ? Point{static_cast<float>(at.x % across), whole_rows(at.x)}
                              : Point{at.x + at.z % across * (size.x + kCellsBetweenSlices),
                                      at.y + whole_rows(at.z) * (size.y + kCellsBetweenSlices)};
  return {grid.x + place.x * pitch.x, grid.y + place.y * pitch.y, pitch.x, pitch.y};
}

PanelCell* CellPanel::find(Spot spot) {
  if (!window.holds(spot)) return nullptr;
  const Spot at = spot - window.low;
  return &cells[static_cast<std::size_t>((at.z * window.size().y + at.y) * window.size().x + at.x)];
}

const PanelCell* CellPanel::cell_at(Point point) const {
  if (!grid.contains(point)) return nullptr;
  const auto found = std::ranges::find_if(cells, [&](const PanelCell& cell) { return cell.rect.contains(point); });
  return found == cells.end() ? nullptr : &*found;
}

void CellPanel::fill(const BlockMoment& now) {
  const Spot size = window.size();
  const std::int64_t origin = now.flow().geometry(array).origin.x;
  // Long indices go under every second or fourth cell.
  const auto index_step = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint32_t>(
      std::ceil((std::to_string(window.high.x - 1).size() + 0.5F) * kDigitShare * font::kTiny.size / pitch.x))));
  std::vector<double> numbers;
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();
  for (std::int64_t index = 0; index < size.x * size.y * size.z; ++index) {
    const Spot spot = window.low + spot_in(size, index);
    const CellContent content = now.content(array, spot);
    PanelCell& cell = cells.emplace_back(PanelCell{.spot = spot, .rect = rect_of(spot), .state = content.state});
    if (space == Space::Shared) mark_shared_cell(cell, content, now, array);
    if (has_footnotes && space != Space::Shared && (spot.x - origin) % index_step == 0)
      cell.footnote = std::to_string(spot.x - origin);
    if (has_footnotes && space == Space::Shared && content.write != nullptr && content.write->readers > 0 &&
        std::max(now.staging().staged.most, now.staging().computed.most) > 1 && content.write->readers < 100)
      cell.footnote = fmt::format("×{}", content.write->readers);
    const double number = numbers.emplace_back(content.type.number(content.bits));
    if (content.state != CellContent::State::Value) continue;
    if (font.size > 0) cell.label = brief_number(content.type, content.bits);
    if (!std::isfinite(number)) continue;
    low = std::min(low, number);
    high = std::max(high, number);
  }
  for (std::size_t index = 0; index < cells.size() && high > low; ++index)
    cells[index].shade = std::isfinite(numbers[index]) ? fraction(numbers[index] - low, high - low) : 1;
}

std::span<const CellScale> CellScale::all() {
  static const std::vector<CellScale> kScales = [] {
    constexpr int kLargest = 76;
    constexpr int kLeastWithNumbers = 26;
    std::vector<CellScale> scales;
    for (int pitch = kLargest; pitch >= kLeastWithNumbers; pitch -= 2)
      scales.push_back({static_cast<float>(pitch), true});
    for (int pitch = kLeastWithNumbers; pitch >= 2; --pitch) scales.push_back({static_cast<float>(pitch), false});
    return scales;
  }();
  return kScales;
}

float shelve(std::span<CellPanel> panels, Rect area, CellScale scale, const ScreenMetrics& metrics) {
  std::vector<Point> sizes;
  for (CellPanel& panel : panels) sizes.push_back(size_panel(panel, area.w, scale, metrics));
  float top = area.y;
  bool fits = true;
  for (std::size_t first = 0, end = 0; first < panels.size(); first = end) {
    float used = 0;
    float height = 0;
    for (; end < panels.size() && (end == first || used + (end - first) * kCellPanelGap + sizes[end].x <= area.w);
         ++end) {
      used += sizes[end].x;
      height = std::max(height, sizes[end].y);
    }
    fits &= used <= area.w;
    const auto count = static_cast<float>(end - first);
    const float gap = std::max(kCellPanelGap, (area.w - used) / (count + 1));
    float left = area.x + (area.w - used - (count - 1) * gap) / 2;
    if (first > 0) top += size::kGap;
    for (CellPanel& panel : panels.subspan(first, end - first)) {
      panel.title.x = panel.grid.x = left;
      panel.title.y = top;
      panel.grid.y = panel.title.bottom();
      left += panel.title.w + gap;
    }
    top += height;
  }
  return fits ? top - area.y : std::numeric_limits<float>::infinity();
}

std::vector<Rect> outline_of(std::span<const Rect> cells, float width) {
  // In halves of a cell, since slices stand half a cell apart.
  const auto place_of = [&](Rect cell) {
    return std::pair{std::lround(2 * (cell.x - cells[0].x) / cell.w), std::lround(2 * (cell.y - cells[0].y) / cell.h)};
  };
  std::set<decltype(place_of({}))> places;
  for (const Rect cell : cells) places.insert(place_of(cell));
  std::vector<Rect> edges;
  for (const Rect cell : cells) {
    const auto [x, y] = place_of(cell);
    const Rect outer = cell.inset(-width);
    if (!places.contains({x, y - 2})) edges.push_back({outer.x, outer.y, outer.w, width});
    if (!places.contains({x, y + 2})) edges.push_back({outer.x, cell.bottom(), outer.w, width});
    if (!places.contains({x - 2, y})) edges.push_back({outer.x, outer.y, width, outer.h});
    if (!places.contains({x + 2, y})) edges.push_back({cell.right(), outer.y, width, outer.h});
  }
  return edges;
}

std::vector<std::uint32_t> arrays_to_show(const BlockMoment& now, bool shared) {
  constexpr std::size_t kMostArraysShown = 8;
  const std::span<const Array> arrays = now.flow().steps().arrays();
  std::vector<std::uint32_t> shown;
  for (std::uint32_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    if (array.space == Space::Local || (array.space == Space::Shared) != shared || has_parts(arrays, index) ||
        now.flow().geometry(index).cells() == 0) {
      continue;
    }
    // Where the steps end early, the block has yet to reach its output.
    if (now.visit(index) != nullptr || (now.flow().is_cut() && array.space == Space::Global)) shown.push_back(index);
  }
  const auto is_output = [&](std::uint32_t index) { return !shared && !now.staging().arrays[index].is_read; };
  std::ranges::stable_sort(shown, {}, [&](std::uint32_t index) {
    return std::pair{is_output(index),
                     now.visit(index) != nullptr ? now.staging().arrays[index].visits[0].first_touch : kNoIndex};
  });
  if (shown.size() > kMostArraysShown) shown.erase(shown.begin() + kMostArraysShown - 1, shown.end() - 1);
  return shown;
}

CellPanel shared_panel(const BlockMoment& now, std::uint32_t array) {
  constexpr std::int64_t kAlwaysWhole = 160;
  const Geometry& geometry = now.flow().geometry(array);
  const SpotBox& touched = now.staging().arrays[array].touched;
  // A buffer that is declared for the largest case is shown as far as it is used.
  const bool is_mostly_unused =
      geometry.rank == 1 && geometry.size.x > kAlwaysWhole && 2 * touched.size().x <= geometry.size.x;
  const Spot most = geometry.rank == 1 ? Spot{is_mostly_unused ? touched.size().x : 4096, 1, 1} : Spot{136, 136, 16};
  return CellPanel::of(now, array, most, touched, touched.low);
}

Response respond(std::span<const CellPanel> panels, const BlockMoment& now, const Mouse& mouse) {
  for (const CellPanel& panel : panels) {
    const PanelCell* cell = mouse.point() ? panel.cell_at(*mouse.point()) : nullptr;
    if (cell == nullptr) continue;
    const CellContent content = now.content(panel.array, cell->spot);
    std::optional<ThreadId> thread = content.writer;
    if (!thread && content.slot != nullptr) {
      const std::uint32_t touch =
          content.slot->writes.empty() ? content.slot->first_fetch : content.slot->writes.front();
      if (touch != kNoIndex) thread = ThreadId{now.flow().block(), now.flow().touches()[touch].thread};
    }
    return offer_thread(cell_story(now, panel.array, cell->spot), thread, mouse);
  }
  return {};
}

}  // namespace wg::viz
