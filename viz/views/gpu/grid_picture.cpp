#include "viz/views/gpu/grid_picture.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMinCellPixels = 2;
constexpr float kMaxBlockPitch = 96;
constexpr float kMaxStretch = 1.6F;
/// The cells of a tall, narrow grid are drawn wider, or it would be a sliver.
constexpr float kMaxNarrowStretch = 24;
constexpr float kTracedDot = 7;
/// A longer row would make small cells, and leave the room below it empty.
constexpr std::uint32_t kLongestLine = 8;
/// From this many blocks, three full numbers no longer fit in a row.
constexpr std::uint64_t kMinAbbreviated = 10000;
/// How far a running block has turned to the colour of a finished one just before it ends.
constexpr float kAgeing = 0.25F;

/// While the count pass runs, only how many blocks have started and finished is known: not which, nor where.
void draw_rising_counts(const Frame& frame, const Counts& counts, Rect area) {
  Canvas& canvas = frame.canvas;
  const std::uint64_t blocks = frame.launch().begin.grid.volume();
  const bool simulated = frame.device().simulated;
  area.cut_top(size::kPad);
  canvas.text(area.cut_top(font::kHero.size + size::kGap), grouped(counts.blocks_finished), font::kHero,
              frame.theme.text);
  canvas.text(area.cut_top(size::kTextRow),
              fmt::format("of {} finished{}", counted(blocks, "block"),
                          simulated ? "" : " after " + duration_text(counts.elapsed_ms * 1e6)),
              font::kBody, frame.theme.muted);
  area.cut_top(size::kPad);
  const Rect bar = area.cut_top(size::kControl);
  canvas.fill(bar, frame.theme.waiting, size::kCellRadius);
  canvas.fill(bar.span(0, fraction(counts.blocks_started, blocks)), frame.theme.running, size::kCellRadius);
  canvas.fill(bar.span(0, fraction(counts.blocks_finished, blocks)), frame.theme.finished, size::kCellRadius);
  area.cut_top(size::kPad);
  canvas.paragraph(
      area,
      simulated ? "Simulated on the CPU. The first blocks appear as soon as they have run."
                : "Counted with probes, which slow the kernel. The counters say how many blocks have run, not which.",
      font::kSmall, frame.theme.muted);
}

void draw_tallies(const Frame& frame, Rect row, std::uint64_t finished, std::uint64_t running, std::uint64_t known) {
  const auto number = known >= kMinAbbreviated ? abbreviated : grouped;
  legend(frame.canvas, row, frame.theme.finished, number(finished) + " done");
  legend(frame.canvas, row, frame.theme.running, grouped(running) + " running");
  legend(frame.canvas, row, frame.theme.waiting, number(known - std::min(known, finished + running)) + " waiting");
}

std::string footnote(const Frame& frame, const CellLayout& layout) {
  const ScheduleIndex* schedule = frame.navigator.schedule();
  const Dim3 grid = frame.launch().begin.grid;
  if (schedule != nullptr && schedule->block_count() < grid.volume()) {
    const std::string first = counted(schedule->block_count(), "block");
    if (frame.counting()) return fmt::format("{} simulated so far", first);
    return fmt::format("Only the first {} were {}", first, frame.device().simulated ? "placed" : "timed");
  }
  const auto& traces = frame.launch().traces;
  // The selected block has its ring instead.
  std::string text = traces.size() > traces.count(frame.selection().block) ? "A dot marks a traced block" : "";
  if (layout.members_per_cell() > 1) text = fmt::format("One cell is {}", counted(layout.members_per_cell(), "block"));
  if (layout.slice_count() > 1) text += fmt::format("{}one tile for each z", text.empty() ? "" : " · ");
  if (layout.wrapped()) text += fmt::format("{}{} to a row", text.empty() ? "" : " · ", layout.columns());
  return text;
}

void follow_pointer(const Frame& frame, const CellLayout& layout) {
  const Pointer pointer = frame.canvas.pointer(layout.bounds());
  std::optional<std::uint64_t> block = pointer.hovered ? layout.member_at(pointer.position) : std::nullopt;
  if (!block) return;
  for (const auto& [traced, trace] : frame.launch().traces) {
    if (layout.cell_of(traced) == layout.cell_of(*block)) block = traced;
  }
  std::string tip = "Block " + position_text(frame.launch().begin.grid, *block);
  if (const ScheduleIndex* schedule = frame.navigator.schedule();
      schedule != nullptr && *block < schedule->block_count()) {
    const double start = schedule->start_ns(*block);
    const double end = schedule->end_ns(*block);
    tip += fmt::format(" on SM {}, {}", schedule->sm_of(*block),
                       frame.device().simulated ? frame.time_text(end - start)
                                                : frame.time_text(start) + " to " + frame.time_text(end));
  }
  frame.canvas.set_tooltip(tip);
  if (pointer.clicked) frame.ask(action::SelectBlock{*block});
  if (pointer.double_clicked) frame.ask(action::Show{View::Block});
}

}  // namespace

void label_slices(const Frame& frame, const CellLayout& layout) {
  const float room = layout.slice_rect(0).y - layout.bounds().y;
  for (std::uint32_t slice = 0; room > 0 && slice < layout.slice_count(); ++slice) {
    const Rect rect = layout.slice_rect(slice);
    const std::string label = fmt::format("z = {}", slice);
    if (frame.canvas.text_width(label, font::kTiny) > rect.w) continue;
    frame.canvas.text({rect.x, rect.y - room, rect.w, room}, label, font::kTiny, frame.theme.muted);
  }
}

void GridPicture::time_cells(const Frame& frame, const CellLayout& layout) {
  const ScheduleIndex* schedule = frame.navigator.schedule();
  const std::pair timed{frame.selection().shown(), schedule != nullptr ? schedule->block_count() : 0};
  if (timed_ == timed && timed_layout_ == layout) return;
  timed_ = timed;
  timed_layout_ = layout;
  times_.assign(layout.cell_count(), std::nullopt);
  for (std::uint64_t block = 0; schedule != nullptr && block < schedule->block_count(); ++block) {
    CellTimes& times = times_[layout.cell_of(block)];
    const Span own{schedule->start_ns(block), schedule->end_ns(block)};
    times = times ? Span{std::min(times->start, own.start), std::max(times->end, own.end)} : own;
  }
}

void GridPicture::draw_cells(const Frame& frame, const CellLayout& layout) const {
  const Theme& theme = frame.theme;
  const double now = frame.navigator.time();
  std::vector<bool> running(layout.cell_count());
  const std::uint32_t selected = layout.cell_of(frame.selection().block);
  for (const Resident& resident : frame.navigator.moment().residents) running[layout.cell_of(resident.block)] = true;
  const Dim3 grid = frame.launch().begin.grid;
  const Rect usual = layout.cell_rect(0);
  const bool is_numbered =
      layout.members_per_cell() == 1 && usual.h >= size::kHeading &&
      usual.w >= frame.canvas.text_width(position_text(grid, grid.volume() - 1), font::kSmall) + size::kGap;
  for (std::uint32_t cell = 0; cell < layout.cell_count(); ++cell) {
    const CellTimes& times = times_[cell];
    const Rect rect = layout.cell_rect(cell);
    if (!times && frame.counting()) {
      frame.canvas.fill(rect, theme.waiting, size::kCellRadius);
      continue;
    }
    if (!times) {
      frame.canvas.outline(rect, theme.half(theme.control), size::kCellRadius, size::kHair);
      continue;
    }
    const float progress = fraction(now - times->start, times->end - times->start);
    Color color = theme.waiting.toward(theme.finished, progress);
    if (running[cell])
      color = cell == selected ? theme.accent : theme.running.toward(theme.finished, kAgeing * progress);
    frame.canvas.fill(rect, color, size::kCellRadius);
    if (is_numbered) cell_label(frame.canvas, rect, position_text(grid, cell), theme.ink_on(color));
  }
  for (const auto& [block, trace] : frame.launch().traces) {
    if (layout.cell_of(block) == selected) continue;
    Rect place = layout.cell_rect(layout.cell_of(block));
    if (is_numbered) place.w = place.h = 2 * kTracedDot;
    const Rect dot = place.centered(kTracedDot, kTracedDot);
    frame.canvas.fill(dot.inset(-size::kHair), theme.background, kTracedDot);
    frame.canvas.fill(dot, theme.accent, kTracedDot);
  }
}

void GridPicture::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Launch& launch = frame.launch();
  const Dim3 grid = launch.begin.grid;
  const std::string total = counted(grid.volume(), "block");
  heading(canvas, area, "Grid", grid.x == grid.volume() ? total : fmt::format("{} = {}", shape_text(grid), total));
  const Rect tallies = area.cut_top(size::kTextRow);
  area.cut_top(size::kGap);
  if (const ScheduleIndex* schedule = frame.navigator.schedule()) {
    const ScheduleState& moment = frame.navigator.moment();
    draw_tallies(frame, tallies, moment.finished, moment.residents.size(),
                 frame.counting() ? grid.volume() : schedule->block_count());
  } else if (launch.counts && !launch.counts->complete) {
    const Counts& counts = *launch.counts;
    const std::uint64_t running = counts.blocks_started - std::min(counts.blocks_started, counts.blocks_finished);
    draw_tallies(frame, tallies, counts.blocks_finished, running, grid.volume());
    draw_rising_counts(frame, counts, area);
    return;
  } else {
    canvas.text(tallies, "Where the blocks run is not known", font::kSmall, frame.theme.muted);
  }

  area.cut_bottom(size::kTextRow);
  const CellLayout layout(
      grid, area,
      {.min_pitch = std::max(kMinCellPixels * canvas.pixel(), size::kLine),
       .max_pitch = kMaxBlockPitch,
       .max_stretch = std::clamp(static_cast<float>(grid.y) / std::max(grid.x, 1U), kMaxStretch, kMaxNarrowStretch),
       .pixel = canvas.pixel(),
       .slice_label = font::kSmall.size,
       .longest_line = kLongestLine});
  time_cells(frame, layout);
  draw_cells(frame, layout);
  label_slices(frame, layout);
  selection_ring(canvas, layout.cell_rect(layout.cell_of(frame.selection().block)), frame.theme.accent);
  canvas.text({area.x, layout.bounds().bottom() + size::kLine, area.w, size::kTextRow - size::kLine},
              footnote(frame, layout), font::kTiny, frame.theme.comment);
  follow_pointer(frame, layout);
}

}  // namespace wg::viz
