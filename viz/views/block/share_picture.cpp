#include "viz/views/block/share_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

void paint(const Frame& frame, const ShareLayout& layout, const ArrayShare& share, const ShareSummary& summary) {
  Canvas& canvas = frame.canvas;
  const CellLayout& cells = layout.cells;
  Rect title = layout.title;
  title.cut_left(
      fitted_text(canvas, title, frame.launch().arrays[share.array].name, font::kLargeCode, frame.theme.global) +
      size::kGap);
  const std::string sectors = counted(share.sectors.size(), "sector");
  for (const std::string& note :
       {cells.members_per_cell() > 1 ? fmt::format("{}, {} a cell", sectors, cells.members_per_cell()) : sectors,
        sectors}) {
    if (canvas.text_width(note, font::kSmall) > title.w) continue;
    canvas.text(title, note, font::kSmall, frame.theme.muted);
    break;
  }
  canvas.fill(layout.whole, frame.theme.waiting, size::kCellRadius);
  for (const Rect& mark : summary.marks()) canvas.fill(mark, frame.theme.global);

  std::vector<Color> colors(cells.cell_count());
  std::ranges::transform(summary.first_clocks(), colors.begin(), [&](double clock) {
    return clock <= frame.navigator.time() ? frame.theme.global : frame.theme.waiting;
  });
  if (const EventDetail* event = frame.navigator.event(); event != nullptr && event->event->space() == Space::Global) {
    for (const Sector& sector : event->sectors) {
      const auto found = std::ranges::lower_bound(share.sectors, sector.address, {}, &ArrayShare::Touch::address);
      if (found == share.sectors.end() || found->address != sector.address) continue;
      colors[cells.cell_of(found - share.sectors.begin())] = frame.theme.selection;
    }
  }
  for (std::uint32_t cell = 0; cell < colors.size(); ++cell) {
    const Rect rect = cells.cell_rect(cell);
    // Rows that are too thin for gaps are striped, or they would look like one cell.
    const bool is_shaded =
        rect.h == cells.pitch().y && cell / cells.columns() % 2 == 1 && colors[cell] != frame.theme.selection;
    canvas.fill(rect, is_shaded ? frame.theme.half(colors[cell]) : colors[cell], size::kHair);
  }
}

}  // namespace

void SharePicture::draw(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  const std::size_t count = std::min(block.shares().size(), kMaxShares);
  std::string note =
      fmt::format("its sectors in each array ({}: now, blue: so far)", frame.theme.is_light ? "black" : "white");
  if (count < block.shares().size())
    note = fmt::format("of the first {} of its {} arrays", count, block.shares().size());
  heading(frame.canvas, area, block.capped() ? "Its share, as traced" : "This block's share", note);
  for (std::size_t i = 0; i < count; ++i) {
    const ArrayShare& share = block.shares()[i];
    const ShareLayout layout =
        ShareLayout::of(frame.navigator, share, area.column(i, std::max<std::size_t>(count, 2), size::kTextRow),
                        frame.canvas.metrics());
    summaries_[i].update(frame.navigator, share, layout);
    paint(frame, layout, share, summaries_[i]);
    answer(frame, respond(layout, frame.canvas.mouse()));
  }
}

}  // namespace wg::viz
