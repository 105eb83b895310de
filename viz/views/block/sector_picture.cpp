#include <fmt/format.h>

#include <bit>

#include "core/explain/wording.h"
#include "viz/model/block/sector_layout.h"
#include "viz/views/answer.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The share of the event's time in which the sectors arrive.
constexpr float kFetchPhase = 0.7F;

/// Where a lane's first byte lies in a sector that serves it.
std::uint32_t byte_of(const Request& request, std::uint32_t lane) {
  const std::uint64_t address = request.addresses[lane];
  return (request.space == Space::Local ? lane * kBankBytes + address % kBankBytes : address) % kSectorBytes;
}

/// No request moves less than whole sectors, so the rest of the fewest possible is not its fault.
Color unused_color(const EventStage& stage) {
  return stage.event.story.tone == Tone::Waste ? stage.frame.theme.waste : stage.frame.theme.faint;
}

void paint_sector(const EventStage& stage, const SectorLayout& layout, std::size_t index, bool arrived) {
  Canvas& canvas = stage.frame.canvas;
  const Theme& theme = stage.frame.theme;
  const Request& request = stage.event.request;
  const Sector& sector = stage.event.sectors[index];
  const bool costs = stage.event.cost.requests != 0;
  const Color color = theme.of(request.space);
  const Rect box = layout.boxes[index].rect;
  canvas.fill(box, theme.background, size::kTight);
  canvas.outline(box, theme.muted, size::kTight, size::kHair);
  for (std::uint32_t byte = 0; byte < kSectorBytes; byte += layout.cell_bytes) {
    const Rect cell = layout.cell(index, byte);
    if (has_lane(sector.used_bytes, byte)) {
      canvas.fill(cell, arrived ? color : theme.half(color), size::kHair);
    } else if (arrived && costs) {
      canvas.hatch(cell, unused_color(stage).faded(0.7F), size::kHair);
    } else {
      canvas.fill(cell, theme.panel, size::kHair);
    }
  }
  const bool wasteful = stage.event.story.tone == Tone::Waste;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(sector.lanes, lane)) continue;
    const Rect cell = layout.cell(index, byte_of(request, lane));
    stage.link(lane, {cell.center().x, box.y}, wasteful ? theme.waste : color, arrived);
    if (lane == stage.frame.selection().lane) canvas.fill(cell, theme.selection, size::kHair);
    int sharers = 0;
    for (std::uint32_t other = 0; other < kWarpSize; ++other) {
      sharers += has_lane(sector.lanes, other) && byte_of(request, other) == byte_of(request, lane) ? 1 : 0;
    }
    if (sharers == 1) cell_label(canvas, cell, std::to_string(lane), theme.on_color);
  }
}

void paint_byte_balance(const EventStage& stage, Rect area) {
  const Frame& frame = stage.frame;
  std::uint64_t used = 0;
  for (const Sector& sector : stage.event.sectors) used += std::popcount(sector.used_bytes);
  const std::uint64_t moved = stage.event.sectors.size() * kSectorBytes;
  const Color color = frame.theme.of(stage.event.request.space);
  Rect row = area.cut_top(size::kTextRow);
  legend(frame.canvas, row, color, counted(used, "byte") + " used");
  legend(frame.canvas, row, unused_color(stage),
         grouped(moved - used) + (stage.event.story.tone == Tone::Waste ? " wasted" : " unused"), Swatch::Hatched);
  const Rect bar = row.centered(row.w, size::kPad);
  frame.canvas.hatch(bar.span(fraction(used, moved), 1), unused_color(stage), size::kCellRadius);
  frame.canvas.fill(bar.span(0, fraction(used, moved)), color, size::kCellRadius);
}

void paint(const EventStage& stage, const SectorLayout& layout) {
  Canvas& canvas = stage.frame.canvas;
  const float arrived = stage.frame.navigator.phase() / kFetchPhase * static_cast<float>(layout.boxes.size());
  for (std::size_t i = 0; i < layout.boxes.size(); ++i)
    paint_sector(stage, layout, i, static_cast<float>(i) <= arrived);
  for (const auto& [box, name, label] : layout.boxes) {
    if (label.empty()) continue;
    canvas.fill({box.x, box.bottom() + size::kLine, size::kHair, font::kCode.size}, stage.frame.theme.faint);
    canvas.text(label, name, font::kCode, stage.frame.theme.muted);
  }
  Rect caption = layout.caption;
  heading(canvas, caption, stage.event.request.space == Space::Local ? "Local memory" : "Global memory",
          fmt::format("each box is one 32-byte sector{}", layout.has_skips ? "; a gap skips addresses" : ""));
  if (stage.event.cost.requests != 0) paint_byte_balance(stage, caption);
}

}  // namespace

void draw_sector_picture(const EventStage& stage) {
  if (stage.event.sectors.empty()) return;
  const Frame& frame = stage.frame;
  const SectorLayout layout =
      SectorLayout::of(stage.event, *frame.navigator.block(), stage.area, frame.canvas.metrics());
  paint(stage, layout);
  answer(frame, respond(layout, frame.canvas.mouse()));
}

}  // namespace wg::viz
