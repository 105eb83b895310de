#include "viz/views/findings/finding_picture.h"

#include <fmt/format.h>

#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/explain/async_story.h"
#include "core/trace/clusters.h"
#include "core/trace/site_traits.h"
#include "viz/model/findings/finding_layout.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

const Finding& finding_of(const Frame& frame) { return *frame.navigator.findings().opened(); }

std::string line_text(const Site& site) {
  return site.file < 0 ? "outside your files" : fmt::format("line {}", site.line);
}

std::string deed_text(const Frame& frame, const Moment& moment) {
  const Finding& finding = finding_of(frame);
  const Site& site = frame.navigator.kernel().sites[moment.site()];
  switch (site.kind) {
    case SiteKind::Trap:
      return "stops the kernel";
    case SiteKind::Barrier:
      return "waits for the block";
    case SiteKind::Exit:
      return "leaves the kernel";
    case SiteKind::Branch:
    case SiteKind::WarpSync:
    case SiteKind::Shuffle:
    case SiteKind::Fence:
      return "reaches " + site.opcode;
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
    case SiteKind::Texel:
      return words_of(site).deed;
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
      break;
  }
  const Array* array = array_meant(frame.launch(), finding, moment);
  const std::string place = array != nullptr ? element_text(as_declared(*array), moment.address(), site.bytes)
                                             : fmt::format("{:#x}", moment.address());
  if (finding.kind == FindingKind::UnwrittenOutput) return "The last write is to " + place;
  return fmt::format("{} {}", access_verb(site.kind), place);
}

/// Empty if the moment is in a trace.
std::string why_not_traced(const Frame& frame, std::size_t index) {
  const Navigator& navigator = frame.navigator;
  const Moment& moment = finding_of(frame).moments[index];
  if (navigator.findings().event(index)) return {};
  if (const auto trace = frame.launch().traces.find(moment.block()); trace != frame.launch().traces.end()) {
    return trace->second.warps[moment.thread() / kWarpSize].capped ? "This lies past the trace's cap"
                                                                   : "The traced run does not have this step";
  }
  const TraceWait wait = navigator.control().wait_for(frame.selection().shown(), moment.block());
  if (wait == TraceWait::Rerun) return "Running again to trace this block…";
  if (wait == TraceWait::Engine) return "Tracing this block…";
  if (!navigator.live()) return "The recording has no trace of this block";
  if (!frame.launch().ended && navigator.run_state() == RunState::Running) return "Traces come after the counters";
  return index == navigator.findings().moment_index() ? "This block could not be traced" : "Click to trace this block";
}

void paint_card(const Frame& frame, Rect card, std::size_t index, bool is_hovered) {
  Canvas& canvas = frame.canvas;
  const FindingList& list = frame.navigator.findings();
  const Moment& moment = finding_of(frame).moments[index];
  const LaunchBegin& begin = frame.launch().begin;
  const Site& site = frame.navigator.kernel().sites[moment.site()];
  const Color color = party_color(frame, index);
  const bool is_chosen = index == list.moment_index();
  canvas.fill(card, is_hovered && !is_chosen ? frame.theme.raised : frame.theme.panel, size::kPanelRadius);
  canvas.outline(card, is_chosen ? color : frame.theme.half(color), size::kPanelRadius,
                 is_chosen ? size::kLine : size::kHair);

  Rect inside = card.inset(size::kPad, size::kGap);
  const auto line = [&](float height, const std::string& text, Font font, Color ink) {
    fitted_text(canvas, inside.cut_top(height), text, font, ink, Align::Center);
  };
  line(size::kHeading, "Thread " + position_text(begin.block, moment.thread()), font::kLarge, color);
  line(size::kTextRow,
       fmt::format("block {} · warp {} · {}", position_text(begin.grid, moment.block()), moment.thread() / kWarpSize,
                   line_text(site)),
       font::kSmall, frame.theme.muted);
  line(size::kControl, deed_text(frame, moment), font::kLargeCode, frame.theme.text);
  const std::string problem = why_not_traced(frame, index);
  line(size::kTextRow,
       !problem.empty() ? problem
       : is_chosen      ? "The cursor is here"
                        : "Click to go here",
       font::kSmall,
       !problem.empty() ? frame.theme.warning
       : is_chosen      ? frame.theme.muted
                        : frame.theme.accent);
}

/// A barrier's place, left empty.
void paint_missing_barrier(const Frame& frame, Rect area, const Moment& one, const Moment& other) {
  Canvas& canvas = frame.canvas;
  const char* text = "no barrier\nbetween them";
  const Site& site = frame.navigator.kernel().sites[one.site()];
  const Clusters clusters(frame.launch().begin.grid, frame.launch().begin.cluster);
  if (wg::opcode_of(site).is_async() || site.kind == SiteKind::Matrix) {
    text = "no wait\nbetween them";
  } else if (one.block() != other.block()) {
    const bool share_a_cluster = clusters.beside(one.block(), 0) == clusters.beside(other.block(), 0);
    text = share_a_cluster ? "no cluster\nbarrier between" : "no barrier\nspans blocks";
  } else if (one.thread() / kWarpSize == other.thread() / kWarpSize) {
    text = "one warp, but\nno barrier";
  }
  const float height = canvas.paragraph_height(text, font::kSmallBold, area.w);
  const auto dashes = [&](Rect part) {
    for (int dash = 0; dash < 3; ++dash)
      canvas.fill(part.centered(size::kLine, part.h).row(dash, 3, size::kRadius), frame.theme.control);
  };
  const float spare = (area.h - height) / 2;
  dashes(area.cut_top(spare).inset(0, size::kTight));
  dashes(area.cut_bottom(spare).inset(0, size::kTight));
  canvas.paragraph(area, text, font::kSmallBold, frame.theme.text, Align::Center);
}

/// By warp: the lanes that are where the moment's thread is, as far as the trace tells.
std::array<LaneMask, kWarpSize> lanes_alike(const Frame& frame, std::size_t index) {
  const Moment& moment = finding_of(frame).moments[index];
  std::array<LaneMask, kWarpSize> lanes{};
  if (moment.block() != frame.selection().block) return lanes;
  lanes[moment.thread() / kWarpSize] = 1U << (moment.thread() % kWarpSize);
  const TracedBlock* block = frame.navigator.block();
  const std::optional<EventId> own = frame.navigator.findings().event(index);
  if (block == nullptr || !own) return lanes;
  const SiteKind kind = block->site(*own).kind;
  if (kind != SiteKind::Barrier && kind != SiteKind::Trap) {
    lanes[own->warp] = block->event(*own).mask();
    return lanes;
  }
  for (const EventId id : block->order().interleaved()) {
    if (block->event(id).site() == moment.site() && block->order().stage_of(id) == block->order().stage_of(*own))
      lanes[id.warp] |= block->event(id).mask();
  }
  return lanes;
}

/// The lanes that a shuffle or vote names, and that are not there.
LaneMask absent_lanes(const Frame& frame, std::uint32_t warp) {
  const EventDetail* event = frame.navigator.event();
  if (event == nullptr || event->id != frame.navigator.findings().event(0) || event->id.warp != warp) return 0;
  const bool has_mask = traits_of(*event->site).synchronises == Synchronises::Warp;
  return has_mask ? event->event->detail() & ~event->event->mask() : 0;
}

/// Where each party is, and below that the block's threads in the parties' colours.
void paint(const Frame& frame, const FindingThreadsLayout& layout, std::span<const Point> sources) {
  Canvas& canvas = frame.canvas;
  const Finding& finding = finding_of(frame);
  const Dim3 shape = frame.launch().begin.block;
  std::vector<std::array<LaneMask, kWarpSize>> parties;
  for (std::size_t i = 0; i < layout.bars.size(); ++i) {
    std::uint64_t threads = 0;
    for (const LaneMask lanes : parties.emplace_back(lanes_alike(frame, i))) threads += std::popcount(lanes);
    const Site& site = frame.navigator.kernel().sites[finding.moments[i].site()];
    const Rect bar = layout.bars[i];
    canvas.curve(sources[i], bar.top_center(), party_color(frame, i), size::kLine);
    canvas.arrow_head(bar.top_center(), party_color(frame, i), size::kGap);
    canvas.fill(bar, party_color(frame, i), size::kRadius);
    const bool is_known = frame.navigator.findings().event(i) && threads > 0;
    canvas.text(bar,
                (is_known ? counted(threads, "thread") + " at " : "") +
                    (site.kind == SiteKind::Barrier ? "the barrier, " : "") + line_text(site),
                font::kSmallBold, frame.theme.on_color, Align::Center);
  }
  Rect title = layout.title;
  heading(canvas, title, "Block " + position_text(frame.launch().begin.grid, frame.selection().block),
          frame.navigator.block() != nullptr ? "a row for each warp; grey threads are elsewhere"
                                             : "a row for each warp; without a trace, the others' places are unknown");
  for (std::uint32_t thread = 0; thread < shape.volume(); ++thread) {
    const std::uint32_t warp = thread / kWarpSize;
    const std::uint32_t lane = thread % kWarpSize;
    if (lane == 0 && warp % layout.label_step == 0)
      canvas.text(layout.labels.row(warp, layout.warps), fmt::format("warp {}", warp), font::kSmall, frame.theme.muted);
    const Rect cell = layout.cell(warp, lane);
    const auto party = std::ranges::find_if(parties, [&](const auto& lanes) { return has_lane(lanes[warp], lane); });
    canvas.fill(cell, party != parties.end() ? party_color(frame, party - parties.begin()) : frame.theme.waiting,
                size::kCellRadius);
    // Stripes tell the second party from the first without colour.
    if (party != parties.end() && party != parties.begin()) canvas.hatch(cell, frame.theme.background.faded(0.5F));
    if (has_lane(absent_lanes(frame, warp), lane)) cell_label(canvas, cell, "?", frame.theme.error);
  }
}

void paint(const Frame& frame, const FindingLayout& layout, std::optional<std::size_t> hovered) {
  const std::vector<Moment>& moments = finding_of(frame).moments;
  if (layout.reaches_memory && moments.size() > 1) paint_missing_barrier(frame, layout.between, moments[0], moments[1]);
  for (std::size_t i = 0; i < layout.cards.size(); ++i) paint_card(frame, layout.cards[i], i, hovered == i);
}

}  // namespace

Color party_color(const Frame& frame, std::size_t moment) {
  return moment == 0 ? frame.theme.of(finding_of(frame).severity) : frame.theme.keyword;
}

void draw_finding_picture(const Frame& frame, Rect area) {
  const Mouse mouse = frame.canvas.mouse();
  const FindingLayout layout = FindingLayout::of(frame.navigator.kernel(), finding_of(frame), area);
  paint(frame, layout, layout.card_at(mouse));
  answer(frame, respond(layout, *frame.navigator.findings().open_index(), mouse));
  if (layout.reaches_memory) {
    draw_finding_array(frame, layout.rest, layout.sources());
  } else {
    paint(frame, FindingThreadsLayout::of(layout.cards, frame.launch().begin.block, layout.rest), layout.sources());
  }
}

}  // namespace wg::viz
