#include "viz/model/block/sector_layout.h"

#include <algorithm>

#include "viz/model/block/lane_rows.h"

namespace wg::viz {
namespace {

constexpr float kMaxLyingWidth = 520;
constexpr float kLyingHeight = 150;
/// In widths of a sector: the space that stands for skipped addresses.
constexpr float kSkipWidth = 0.14F;

void place_sectors(SectorLayout& layout, const std::vector<Sector>& sectors, Rect area) {
  std::vector<float> starts;
  float units = 0;
  for (std::size_t i = 0; i < sectors.size(); ++i) {
    const bool skip = i > 0 && sectors[i].address != sectors[i - 1].address + kSectorBytes;
    layout.has_skips = layout.has_skips || skip;
    units += skip ? kSkipWidth : 0;
    starts.push_back(units++);
  }
  const float width = std::min(area.w / units, kMaxLyingWidth);
  const float left = area.center().x - (width * units - size::kLine) / 2;
  const float gap = layout.is_lying ? size::kGap : std::min(size::kGap, width / 10);
  const float height = layout.is_lying ? std::min(area.h, kLyingHeight) : area.h;
  for (const float start : starts) layout.boxes.push_back({{left + start * width, area.y, width - gap, height}});
}

}  // namespace

SectorLayout SectorLayout::of(const EventDetail& event, const TracedBlock& block, Rect area,
                              const ScreenMetrics& metrics) {
  const Request& request = event.request;
  const bool is_local = request.space == Space::Local;
  SectorLayout layout{.is_lying = event.sectors.size() <= kMaxLyingSectors,
                      .cell_bytes = is_local ? std::min(request.bytes, kBankBytes) : request.bytes,
                      .caption = area};
  layout.cell_gap = layout.cell_bytes < kBankBytes ? metrics.pixel : 2;
  area.cut_bottom(size::kHeading + 2 * size::kTextRow + (layout.is_lying ? size::kPad : size::kTight));
  place_sectors(layout, event.sectors, area);
  layout.caption.cut_top(layout.boxes[0].rect.h + size::kTextRow + (layout.is_lying ? size::kPad : 0));

  float free_from = 0;
  for (std::size_t i = 0; !is_local && i < layout.boxes.size(); ++i) {
    Box& box = layout.boxes[i];
    box.name = block.element(Space::Global, event.sectors[i].address);
    const float width = metrics.text_width(box.name, font::kCode);
    if (box.rect.x < free_from || box.rect.x + size::kTight + width > area.right()) continue;
    box.label = {box.rect.x + size::kTight, box.rect.bottom(), width, size::kTextRow};
    free_from = box.rect.x + width + size::kPad;
  }
  return layout;
}

Rect SectorLayout::cell(std::size_t sector, std::uint32_t byte) const {
  const Rect box = boxes[sector].rect;
  const Rect inside = box.inset(std::min(size::kTight, box.w / 12));
  const std::uint32_t index = byte / cell_bytes;
  const std::uint32_t cells = kSectorBytes / cell_bytes;
  return is_lying ? inside.column(index, cells, cell_gap) : inside.row(index, cells, cell_gap);
}

Response respond(const SectorLayout& layout, const Mouse& mouse) {
  for (const SectorLayout::Box& box : layout.boxes) {
    if (!box.name.empty() && mouse.over(box.rect).hovered) return {"The sector that starts at " + box.name};
  }
  return {};
}

}  // namespace wg::viz
