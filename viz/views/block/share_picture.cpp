#include "viz/views/block/share_picture.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// Where the block's sectors lie if `box` is the whole array, as a matrix where it has rows.
std::vector<Rect> marks_of(const Frame& frame, const ArrayShare& share, Rect box) {
  const Array& array = frame.launch().arrays[share.array];
  const std::uint64_t row_bytes = frame.navigator.block()->row_elements(share.array) * array.element_bytes;
  const auto mark = [&](std::uint64_t first, std::uint64_t last) {
    const auto offset = [&](std::uint64_t address) { return std::max(address, array.base) - array.base; };
    Rect rect = box.span(fraction(offset(first), array.bytes), fraction(offset(last) + kSectorBytes, array.bytes));
    if (row_bytes != 0) {
      const std::uint64_t top = offset(first) / row_bytes;
      const std::uint64_t bottom = offset(last) / row_bytes;
      rect = top != bottom ? box
                           : box.span(fraction(offset(first) % row_bytes, row_bytes),
                                      fraction(offset(last) % row_bytes + kSectorBytes, row_bytes));
      rect.y += box.h * fraction(top * row_bytes, array.bytes);
      rect.h = box.h * fraction((bottom - top + 1) * row_bytes, array.bytes);
    }
    return rect.centered(std::max(rect.w, size::kLine), std::max(rect.h, size::kLine));
  };
  std::vector<Rect> marks;
  // Marks that all but cover each other are drawn once, so that their number is bounded by the box.
  std::set<std::array<long, 4>> taken;
  const auto step = [](float length) { return std::lround(length / size::kHair); };
  for (std::size_t first = 0, last = 0; first < share.sectors.size(); first = ++last) {
    while (last + 1 < share.sectors.size() &&
           share.sectors[last + 1].address == share.sectors[last].address + kSectorBytes)
      ++last;
    const Rect rect = mark(share.sectors[first].address, share.sectors[last].address);
    if (taken.insert({step(rect.x), step(rect.y), step(rect.w), step(rect.h)}).second)
      marks.push_back(rect.clipped_to(box));
  }
  return marks;
}

std::vector<double> first_clocks_of(const ArrayShare& share, const CellLayout& layout) {
  std::vector<double> clocks(layout.cell_count(), std::numeric_limits<double>::infinity());
  for (std::size_t index = 0; index < share.sectors.size(); ++index) {
    double& clock = clocks[layout.cell_of(index)];
    clock = std::min(clock, share.sectors[index].first_clock);
  }
  return clocks;
}

}  // namespace

void SharePicture::draw_share(const Frame& frame, const ArrayShare& share, Summary& summary, Rect area) {
  Canvas& canvas = frame.canvas;
  const Array& array = frame.launch().arrays[share.array];
  const std::uint64_t row_elements = frame.navigator.block()->row_elements(share.array);
  const auto count = static_cast<std::uint32_t>(share.sectors.size());
  if (canvas.pointer(area).hovered && row_elements != 0) {
    canvas.set_tooltip(fmt::format("Rows of {}, inferred from the traced addresses", counted(row_elements, "element")));
  }
  Rect title = area.cut_top(size::kTextRow);
  title.cut_left(canvas.text(title, array.name, font::kLargeCode, frame.theme.global) + size::kGap);
  area.cut_top(size::kLine);
  const float side = std::min(area.h, area.w / 3);
  const Rect whole = row_elements != 0 ? area.cut_left(side).cut_top(side) : area.cut_top(size::kPad);
  if (row_elements != 0) {
    area.cut_left(size::kGap);
  } else {
    area.cut_top(size::kGap);
  }

  // Whole rows of a matrix join up into one run.
  const auto columns = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(share.run_length, row_elements * array.element_bytes / kSectorBytes));
  const bool in_rows = columns != 0 && columns < count && count % columns == 0;
  const CellLayout layout(in_rows ? Dim3{columns, count / columns, 1} : Dim3{count, 1, 1}, area,
                          {.min_pitch = std::max(2 * canvas.pixel(), size::kLine),
                           .max_pitch = size::kTextRow,
                           .max_stretch = in_rows ? 24.0F : 2.0F,
                           .pixel = canvas.pixel()});
  canvas.text(title,
              counted(count, "sector") +
                  (layout.members_per_cell() > 1 ? fmt::format(", {} a cell", layout.members_per_cell()) : ""),
              font::kSmall, frame.theme.muted);
  const std::tuple key{frame.selection().shown(), frame.launch().arrays.size(), frame.selection().block, layout};
  if (summary.key != key) summary = {key, marks_of(frame, share, whole), first_clocks_of(share, layout)};
  canvas.fill(whole, frame.theme.waiting, size::kCellRadius);
  for (const Rect& mark : summary.marks) canvas.fill(mark, frame.theme.global);

  std::vector<Color> colors(layout.cell_count());
  std::ranges::transform(summary.first_clocks, colors.begin(), [&](double clock) {
    return clock <= frame.navigator.time() ? frame.theme.global : frame.theme.waiting;
  });
  if (const EventDetail* event = frame.navigator.event(); event != nullptr && event->event->space() == Space::Global) {
    for (const Sector& sector : event->sectors) {
      const auto found = std::ranges::lower_bound(share.sectors, sector.address, {}, &ArrayShare::Touch::address);
      if (found == share.sectors.end() || found->address != sector.address) continue;
      colors[layout.cell_of(found - share.sectors.begin())] = frame.theme.selection;
    }
  }
  for (std::uint32_t cell = 0; cell < colors.size(); ++cell) {
    const Rect rect = layout.cell_rect(cell);
    // Rows that are too thin for gaps are striped, or they would look like one cell.
    const bool is_shaded =
        rect.h == layout.pitch().y && cell / layout.columns() % 2 == 1 && colors[cell] != frame.theme.selection;
    canvas.fill(rect, is_shaded ? frame.theme.half(colors[cell]) : colors[cell], size::kHair);
  }
}

void SharePicture::draw(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  const std::size_t count = std::min(block.shares().size(), kMaxShares);
  std::string note = fmt::format("its place in each array, and its sectors ({}: now, blue: so far)",
                                 frame.theme.is_light ? "black" : "white");
  if (count < block.shares().size())
    note = fmt::format("of the first {} of its {} arrays", count, block.shares().size());
  heading(frame.canvas, area, block.capped() ? "Its share, as traced" : "This block's share", note);
  for (std::size_t i = 0; i < count; ++i) {
    draw_share(frame, block.shares()[i], summaries_[i],
               area.column(i, std::max<std::size_t>(count, 2), size::kTextRow));
  }
}

}  // namespace wg::viz
