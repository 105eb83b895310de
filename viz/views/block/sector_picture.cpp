#include <fmt/format.h>

#include <bit>

#include "core/explain/wording.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMaxLyingWidth = 300;
constexpr float kLyingHeight = 120;
/// In widths of a sector: the space that stands for skipped addresses.
constexpr float kSkipWidth = 0.14F;
/// The share of the event's time in which the sectors arrive.
constexpr float kFetchPhase = 0.7F;

struct SectorRow {
  std::vector<Rect> boxes;
  bool lying = false;
  bool has_skips = false;

  /// The part of a box that holds some of its bytes.
  [[nodiscard]] Rect bytes(std::size_t sector, std::uint32_t first, std::uint32_t count, float gap) const {
    const Rect inside = boxes[sector].inset(std::min(size::kTight, boxes[sector].w / 12));
    const std::uint32_t index = first / count;
    const std::uint32_t cells = kSectorBytes / count;
    return lying ? inside.column(index, cells, gap) : inside.row(index, cells, gap);
  }
};

SectorRow place_sectors(const std::vector<Sector>& sectors, Rect area) {
  SectorRow row{.lying = sectors.size() <= kMaxLyingSectors};
  std::vector<float> starts;
  float units = 0;
  for (std::size_t i = 0; i < sectors.size(); ++i) {
    const bool skip = i > 0 && sectors[i].address != sectors[i - 1].address + kSectorBytes;
    row.has_skips = row.has_skips || skip;
    units += skip ? kSkipWidth : 0;
    starts.push_back(units++);
  }
  const float width = std::min(area.w / units, kMaxLyingWidth);
  const float left = area.center().x - (width * units - size::kLine) / 2;
  const float gap = row.lying ? size::kGap : std::min(size::kGap, width / 10);
  for (const float start : starts) {
    row.boxes.push_back(
        {left + start * width, area.y, width - gap, row.lying ? std::min(area.h, kLyingHeight) : area.h});
  }
  return row;
}

/// Where a lane's first byte lies in a sector that serves it.
std::uint32_t byte_of(const Request& request, std::uint32_t lane) {
  const std::uint64_t address = request.addresses[lane];
  return (request.space == Space::Local ? lane * kBankBytes + address % kBankBytes : address) % kSectorBytes;
}

void draw_sector(const EventStage& stage, const SectorRow& row, std::size_t index, bool arrived) {
  Canvas& canvas = stage.frame.canvas;
  const Theme& theme = stage.frame.theme;
  const Request& request = stage.event.request;
  const Sector& sector = stage.event.sectors[index];
  const bool costs = stage.event.cost.requests != 0;
  const Color color = theme.of(request.space);
  const std::uint32_t cell_bytes = request.space == Space::Local ? std::min(request.bytes, kBankBytes) : request.bytes;
  const float gap = cell_bytes < kBankBytes ? canvas.pixel() : 2;
  canvas.fill(row.boxes[index], theme.background, size::kTight);
  canvas.outline(row.boxes[index], theme.muted, size::kTight, size::kHair);
  for (std::uint32_t byte = 0; byte < kSectorBytes; byte += cell_bytes) {
    const Rect cell = row.bytes(index, byte, cell_bytes, gap);
    if (has_lane(sector.used_bytes, byte)) {
      canvas.fill(cell, arrived ? color : theme.half(color), size::kHair);
    } else if (arrived && costs) {
      canvas.hatch(cell, theme.waste.faded(0.7F), size::kHair);
    } else {
      canvas.fill(cell, theme.panel, size::kHair);
    }
  }
  const bool wasteful = stage.event.story.tone == Tone::Waste;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(sector.lanes, lane)) continue;
    const Rect cell = row.bytes(index, byte_of(request, lane), cell_bytes, gap);
    stage.link(lane, {cell.center().x, row.boxes[index].y}, wasteful ? theme.waste : color, arrived);
    if (lane == stage.frame.selection().lane) canvas.fill(cell, theme.selection, size::kHair);
    int sharers = 0;
    for (std::uint32_t other = 0; other < kWarpSize; ++other) {
      sharers += has_lane(sector.lanes, other) && byte_of(request, other) == byte_of(request, lane) ? 1 : 0;
    }
    if (sharers == 1) cell_label(canvas, cell, std::to_string(lane), theme.on_color);
  }
}

/// Names the first element of as many sectors as there is room for.
void label_sectors(const EventStage& stage, const SectorRow& row) {
  Canvas& canvas = stage.frame.canvas;
  if (stage.event.request.space == Space::Local) return;
  float free_from = 0;
  for (std::size_t i = 0; i < row.boxes.size(); ++i) {
    const Rect box = row.boxes[i];
    const std::string label = stage.frame.navigator.block()->element(Space::Global, stage.event.sectors[i].address);
    const float width = canvas.text_width(label, font::kCode);
    if (canvas.pointer(box).hovered) canvas.set_tooltip("The sector that starts at " + label);
    if (box.x < free_from || box.x + size::kTight + width > stage.area.right()) continue;
    canvas.fill({box.x, box.bottom() + size::kLine, size::kHair, font::kCode.size}, stage.frame.theme.faint);
    canvas.text({box.x + size::kTight, box.bottom(), width, size::kTextRow}, label, font::kCode,
                stage.frame.theme.muted);
    free_from = box.x + width + size::kPad;
  }
}

void draw_byte_balance(const EventStage& stage, Rect area) {
  const Frame& frame = stage.frame;
  std::uint64_t used = 0;
  for (const Sector& sector : stage.event.sectors) used += std::popcount(sector.used_bytes);
  const std::uint64_t moved = stage.event.sectors.size() * kSectorBytes;
  const Color color = frame.theme.of(stage.event.request.space);
  Rect row = area.cut_top(size::kTextRow);
  legend(frame.canvas, row, color, counted(used, "byte") + " used");
  legend(frame.canvas, row, frame.theme.waste, grouped(moved - used) + " wasted", Swatch::Hatched);
  const Rect bar = row.centered(row.w, size::kPad);
  frame.canvas.hatch(bar.span(fraction(used, moved), 1), frame.theme.waste, size::kCellRadius);
  frame.canvas.fill(bar.span(0, fraction(used, moved)), color, size::kCellRadius);
}

}  // namespace

void draw_sector_picture(const EventStage& stage) {
  const std::vector<Sector>& sectors = stage.event.sectors;
  if (sectors.empty()) return;
  Rect area = stage.area;
  area.cut_bottom(size::kHeading + 2 * size::kTextRow + size::kTight);
  const SectorRow row = place_sectors(sectors, area);
  const float arrived = stage.frame.navigator.phase() / kFetchPhase * static_cast<float>(sectors.size());
  for (std::size_t i = 0; i < sectors.size(); ++i) draw_sector(stage, row, i, static_cast<float>(i) <= arrived);
  label_sectors(stage, row);

  area = stage.area;
  area.cut_top(row.boxes[0].h + size::kTextRow + (row.lying ? size::kPad : 0));
  heading(
      stage.frame.canvas, area, stage.event.request.space == Space::Local ? "Local memory" : "Global memory",
      fmt::format("each box is one 32-byte sector{}", row.has_skips ? "; a gap stands for addresses in between" : ""));
  if (stage.event.cost.requests != 0) draw_byte_balance(stage, area);
}

}  // namespace wg::viz
