#include "viz/views/warps/warps_view.h"

#include <fmt/format.h>

#include <vector>

#include "core/analysis/matrix/traced_tiles.h"
#include "viz/model/variables/code_text.h"
#include "viz/model/warps/warps_layout.h"
#include "viz/views/answer.h"
#include "viz/views/block/block_view.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// How often a warp splits in its trace.
struct WarpSplits {
  std::uint64_t divergent = 0;
  std::uint64_t by_guards = 0;
};

WarpSplits splits_of(const TracedBlock& block, std::uint32_t warp) {
  WarpSplits count;
  for (EventId id{warp, 0}; id.index < block.trace().warps[warp].events.size(); ++id.index) {
    if (splits(block.event(id)) && block.site(id).kind == SiteKind::Branch)
      ++(block.wastes(id) ? count.divergent : count.by_guards);
  }
  return count;
}

/// By warp: whether guards alone keep lanes of it idle.
std::vector<bool> guarded_warps(const TracedBlock& block) {
  std::vector<bool> guarded(block.trace().warps.size());
  for (std::uint32_t warp = 0; block.guards().splits() != 0 && warp < guarded.size(); ++warp) {
    const WarpSplits count = splits_of(block, warp);
    guarded[warp] = count.by_guards != 0 && count.divergent == 0;
  }
  return guarded;
}

void paint_stage(const Frame& frame, const StagesLayout& layout, const StagesLayout::Row& row,
                 const std::vector<bool>& guarded) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Stage& stage = frame.navigator.block()->order().stages()[row.stage];
  const bool is_current = row.stage == layout.current;
  if (is_current) canvas.fill(row.rect.inset(-size::kTight, 0), theme.highlight, size::kCellRadius);
  canvas.text(row.label, row.stage == 0 ? "at the start" : fmt::format("after barrier {}", row.stage), font::kSmall,
              is_current ? theme.text : theme.muted);
  canvas.text(row.note,
              fmt::format("{} in {}", counted(stage.active_threads(), "lane"), counted(stage.active_warps(), "warp")),
              font::kSmall, theme.text, Align::Right);
  for (std::uint32_t warp = 0; warp < row.warps.count; ++warp) {
    const Rect tile = row.warps.cell(warp);
    const LaneMask lanes = stage.active[warp];
    const bool is_whole =
        guarded[warp] || std::cmp_equal(std::popcount(lanes), threads_in_warp(frame.launch().begin.block, warp));
    canvas.fill(tile, lanes == 0 || is_whole ? theme.panel : theme.dim(theme.waste));
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (has_lane(lanes, lane)) canvas.fill(layout.lanes.tile(tile, lane, 0), is_whole ? theme.control : theme.waste);
    }
    if (is_current && warp == frame.selection().warp)
      canvas.outline(tile.inset(-size::kLine), theme.selection, size::kCellRadius, 2);
  }
}

void paint(const Frame& frame, const StagesLayout& layout) {
  Rect keys = layout.keys;
  legend(frame.canvas, keys, frame.theme.control, "whole warp");
  legend(frame.canvas, keys, frame.theme.waste, "part of one");
  Rect title = layout.title;
  heading(frame.canvas, title, "Between barriers", "lanes that touch memory");
  const std::vector<bool> guarded = guarded_warps(*frame.navigator.block());
  for (const StagesLayout::Row& row : layout.rows) paint_stage(frame, layout, row, guarded);
}

/// What became of the lanes at this event, in a word or two.
std::pair<std::string, Color> lane_note(const TracedBlock& block, EventId id, const BranchWords& words,
                                        const Theme& theme) {
  const TraceEvent& event = block.event(id);
  const LaneMask jumped = event.mask() & event.detail();
  const LaneMask stayed = event.mask() & ~jumped;
  const std::optional<bool> jumps_if = words.jumps_if;
  if (block.site(id).kind == SiteKind::Branch && splits(event)) {
    const Color color = block.wastes(id) ? theme.waste : theme.muted;
    if (jumps_if) {
      return {fmt::format("{} true, {} false", std::popcount(*jumps_if ? jumped : stayed),
                          std::popcount(*jumps_if ? stayed : jumped)),
              color};
    }
    return {block.wastes(id) ? fmt::format("split {} : {}", std::popcount(stayed), std::popcount(jumped)) : "guard",
            color};
  }
  if (block.site(id).by_rows) return {counted(std::popcount(event.mask()), "row"), theme.muted};
  const EventId last{id.warp, id.index == 0 ? 0 : id.index - 1};
  const LaneMask before = lanes_taking_part(block.site(last), block.event(last));
  if ((event.mask() & before) != 0 && (event.mask() & ~before) != 0) return {"rejoin", theme.good};
  if (jumps_if)
    return {fmt::format("{} {}", std::popcount(event.mask()), jumped != 0 ? words.jumping : words.staying),
            theme.muted};
  return {lanes_text(event.mask()), theme.muted};
}

void paint_event(const Frame& frame, const LaneFlowLayout::Row& row) {
  const EventId id = row.id;
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const TracedBlock& block = *frame.navigator.block();
  const TraceEvent& event = block.event(id);
  const Site& site = block.site(id);
  const std::size_t current = frame.navigator.event()->id.index;
  const bool is_past = id.index <= current;
  if (id.index == current) canvas.fill(row.rect.inset(-size::kTight, 0), theme.highlight, size::kCellRadius);
  canvas.text(row.line, site.file >= 0 ? std::to_string(site.line) : "", font::kSmall, theme.muted);
  const BranchWords words = site.kind == SiteKind::Branch ? block.branch_words(id) : BranchWords{};
  const std::string name = words.condition.empty() ? event_name(site, event) : words.condition;
  const std::string shown = cut_to_fit(name, row.name.w - size::kGap, font::kSmall, canvas.metrics());
  canvas.text(row.name, shown, font::kSmall, is_past ? theme.text : theme.muted);
  if (shown != name && canvas.pointer(row.name).hovered) canvas.set_tooltip(name);
  const auto [note, note_color] = lane_note(block, id, words, theme);
  canvas.text(row.note, note, font::kSmall, note_color, Align::Right);

  const auto shade = [&](Color color) { return is_past ? color : theme.half(color); };
  if (site.kind == SiteKind::Barrier)
    canvas.fill(row.lanes.area.centered(row.lanes.area.w, size::kRadius), shade(theme.control));
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect slot = row.lanes.cell(lane);
    if (has_lane(row.gone, lane)) continue;
    const bool selected = lane == frame.selection().lane;
    canvas.fill(slot.centered(2, slot.h), selected ? theme.selection : theme.waiting);
    if (!has_lane(lanes_taking_part(site, event), lane) || site.kind == SiteKind::Barrier) continue;
    const Rect cell = slot.inset(0, size::kLine);
    if (site.kind == SiteKind::Branch && splits(event) &&
        has_lane(event.detail(), lane) != words.jumps_if.value_or(false)) {
      canvas.fill(cell, theme.background);
      canvas.hatch(cell, shade(block.wastes(id) ? theme.waste : theme.control), size::kCellRadius);
    } else {
      canvas.fill(cell, shade(has_lane(faulting_lanes(site, event), lane) ? theme.error : theme.of(event.space())),
                  size::kCellRadius);
    }
  }
}

void paint(const Frame& frame, const LaneFlowLayout& layout) {
  Rect keys = layout.keys;
  legend(frame.canvas, keys, frame.theme.control, "other way", Swatch::Hatched);
  Rect title = layout.title;
  heading(frame.canvas, title, fmt::format("Warp {}", frame.selection().warp),
          "a column for each lane, thin while it is idle");
  for (const LaneFlowLayout::Row& row : layout.rows) paint_event(frame, row);
}

void draw_stages(const Frame& frame, Rect& area) {
  const EventOrder& order = frame.navigator.block()->order();
  const StagesLayout layout = StagesLayout::of(order, frame.launch().begin.block, frame.navigator.time(), area);
  paint(frame, layout);
  answer(frame, respond(layout, order, frame.selection().lane, frame.canvas.mouse()));
}

void draw_lane_flow(const Frame& frame, Rect area) {
  const LaneFlowLayout layout =
      LaneFlowLayout::of(*frame.navigator.block(), frame.launch().begin.block, frame.navigator.event(), area);
  paint(frame, layout);
  answer(frame, respond(layout, frame.selection().lane, frame.canvas.mouse()));
}

}  // namespace

Headline warps_headline(const Frame& frame) {
  const TracedBlock& block = *frame.navigator.block();
  const EventOrder& order = block.order();
  if (order.stages().size() > 1) {
    const std::size_t index = order.stage_at(frame.navigator.time());
    const Stage& stage = order.stages()[index];
    const std::string when = index == 0 ? "Before the first barrier" : fmt::format("After barrier {}", index);
    if (stage.active_threads() == 0) return {when + ", no thread touches memory"};
    return {fmt::format("{}, {} of {} {} memory", when, grouped(stage.active_threads()),
                        counted(frame.launch().begin.block.volume(), "thread"),
                        stage.active_threads() == 1 ? "touches" : "touch")};
  }
  const std::uint32_t warp = frame.selection().warp;
  const WarpSplits count = splits_of(block, warp);
  const char* scope = block.trace().warps[warp].capped ? ", as far as it was traced" : "";
  if (count.divergent != 0) {
    return {fmt::format("Warp {} splits {}{}, and some lanes wait while others run", warp,
                        count.divergent == 1 ? "once" : counted(count.divergent, "time"), scope),
            Tone::Waste};
  }
  if (count.by_guards != 0) return {fmt::format("In warp {}, only a guard holds lanes back{}", warp, scope)};
  return {fmt::format("The lanes of warp {} stay together{}", warp, scope)};
}

void draw_warps_view(const Frame& frame, Rect area) {
  if (frame.navigator.block()->order().stages().size() > 1) {
    draw_stages(frame, area);
  } else {
    draw_warp_strip(frame, area);
    area.cut_top(size::kPad);
  }
  draw_lane_flow(frame, area);
}

}  // namespace wg::viz
