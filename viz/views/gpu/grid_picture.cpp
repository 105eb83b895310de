#include "viz/views/gpu/grid_picture.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// From this many blocks, three full numbers no longer fit in a row.
constexpr std::uint64_t kMinAbbreviated = 10000;
constexpr std::uint64_t kMinLongTally = 100;
constexpr float kLeastTalliesWidth = 540;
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

/// Cuts one row off the top of `area`, or two where that is narrow.
void draw_tallies(const Frame& frame, Rect& area, std::uint64_t finished, std::uint64_t running, std::uint64_t known) {
  const auto number = known >= kMinAbbreviated ? abbreviated : grouped;
  Rect row = area.cut_top(size::kTextRow);
  legend(frame.canvas, row, frame.theme.finished, number(finished) + " done");
  legend(frame.canvas, row, frame.theme.running, grouped(running) + " running");
  if (area.w < kLeastTalliesWidth && known >= kMinLongTally) row = area.cut_top(size::kTextRow);
  legend(frame.canvas, row, frame.theme.waiting, number(known - std::min(known, finished + running)) + " waiting");
  area.cut_top(size::kGap);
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

void paint(const Frame& frame, const GridLayout& layout, const CellTimes& cell_times) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const CellLayout& cells = layout.cells;
  const double now = frame.navigator.time();
  std::vector<bool> running(cells.cell_count());
  const std::uint32_t selected = cells.cell_of(frame.selection().block);
  for (const Resident& resident : frame.navigator.moment().residents) running[cells.cell_of(resident.block)] = true;
  for (std::uint32_t cell = 0; cell < cells.cell_count(); ++cell) {
    const std::optional<Span>& times = cell_times.of(cell);
    const Rect rect = cells.cell_rect(cell);
    if (!times && frame.counting()) {
      canvas.fill(rect, theme.waiting, size::kCellRadius);
      continue;
    }
    if (!times) {
      canvas.outline(rect, theme.half(theme.control), size::kCellRadius, size::kHair);
      continue;
    }
    const float progress = fraction(now - times->start, times->end - times->start);
    Color color = theme.waiting.toward(theme.finished, progress);
    if (running[cell])
      color = cell == selected ? theme.accent : theme.running.toward(theme.finished, kAgeing * progress);
    canvas.fill(rect, color, size::kCellRadius);
    if (layout.is_numbered)
      cell_label(canvas, rect, position_text(frame.launch().begin.grid, cell), theme.ink_on(color));
  }
  for (const Rect& dot : layout.traced_dots) {
    canvas.fill(dot.inset(-size::kHair), theme.background, GridLayout::kDot);
    canvas.fill(dot, theme.accent, GridLayout::kDot);
  }
  label_slices(frame, cells);
  selection_ring(canvas, cells.cell_rect(selected), theme.accent);
  // What does not fit is left out, a part at a time.
  std::string note = footnote(frame, cells);
  while (canvas.text_width(note, font::kSmall) > layout.footnote.w && note.rfind(" · ") != std::string::npos)
    note.erase(note.rfind(" · "));
  canvas.text(layout.footnote, note, font::kSmall, theme.comment);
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

void GridPicture::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Launch& launch = frame.launch();
  const Dim3 grid = launch.begin.grid;
  const std::string total = counted(grid.volume(), "block");
  heading(canvas, area, "Grid", grid.x == grid.volume() ? total : fmt::format("{} = {}", shape_text(grid), total));
  if (const ScheduleIndex* schedule = frame.navigator.schedule()) {
    const ScheduleState& moment = frame.navigator.moment();
    draw_tallies(frame, area, moment.finished, moment.residents.size(),
                 frame.counting() ? grid.volume() : schedule->block_count());
  } else if (launch.counts && !launch.counts->complete) {
    const Counts& counts = *launch.counts;
    const std::uint64_t running = counts.blocks_started - std::min(counts.blocks_started, counts.blocks_finished);
    draw_tallies(frame, area, counts.blocks_finished, running, grid.volume());
    draw_rising_counts(frame, counts, area);
    return;
  } else {
    canvas.text(area.cut_top(size::kControl), "Where the blocks run is not known", font::kSmall, frame.theme.muted);
  }

  const GridLayout layout = GridLayout::of(frame.navigator, area, canvas.metrics());
  times_.update(frame.navigator, layout.cells);
  paint(frame, layout, times_);
  answer(frame, respond(layout, frame.navigator, canvas.mouse()));
  const Pointer pointer = canvas.pointer(area);
  if (!layout.cells.member_at(pointer.position)) return;
  if (pointer.double_clicked) frame.ask(action::Show{View::Block});
}

}  // namespace wg::viz
