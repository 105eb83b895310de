// The grid itself, over a matrix or a slice: where its blocks lie, which of them run, and the rulers beside it.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "viz/model/map/strip_facts.h"
#include "viz/views/map/plane_picture.h"

namespace wg::viz {
namespace {

/// Lines between smaller blocks would hide the picture.
constexpr double kLeastLinedBlock = 9;
/// From this size of a cell, a block is framed in its colour.
constexpr double kFramedCell = 28;
constexpr std::size_t kMostRunningDrawn = 4096;

/// The blocks of a placement along one axis of the array, through all turns.
struct BlockRun {
  std::size_t grid_axis = 0;
  std::int64_t first = 0;
  std::int64_t pitch = 1;
  std::int64_t count = 1;
  std::int64_t each_turn = 1;
  bool is_backwards = false;

  [[nodiscard]] static BlockRun of(const Placement& placement, std::size_t axis) {
    const auto k = static_cast<std::size_t>(std::ranges::find(placement.axes, axis) - placement.axes.begin());
    const std::int64_t blocks = along(placement.blocks(), k);
    return {k,
            along(placement.grid_box().low, axis),
            std::abs(placement.steps[k]),
            blocks * along(placement.turns(), axis),
            blocks,
            placement.steps[k] < 0};
  }
  /// Those that reach into a stretch.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> within(std::int64_t from, std::int64_t to) const {
    return {std::clamp<std::int64_t>(floor_divide(from - first, pitch), 0, count),
            std::clamp<std::int64_t>(floor_divide(to - 1 - first, pitch) + 1, 0, count)};
  }
  [[nodiscard]] std::int64_t number(std::int64_t index) const {
    return is_backwards ? count - 1 - index : index % each_turn;
  }
};

class SlicePainter {
 public:
  SlicePainter(const MapBrush& brush, const PlanePanel& panel, const SpotBox& seen)
      : brush_(brush),
        canvas_(brush.frame.canvas),
        theme_(brush.frame.theme),
        panel_(panel),
        array_(*panel.array),
        seen_(seen) {}

  void paint_lines(const Placement& placement) const {
    const BlockRun across = BlockRun::of(placement, 0);
    const BlockRun down = BlockRun::of(placement, 1);
    if (panel_.camera.scale() >= kFramedCell) return paint_frames(placement, across, down);
    const SpotBox grid = placement.reach().within(seen_);
    for (const std::size_t axis : {0, 1}) {
      const BlockRun& run = axis == 0 ? across : down;
      const double pitch = static_cast<double>(run.pitch) * panel_.camera.scale();
      const std::int64_t step = pitch >= kLeastLinedBlock ? 1 : run.each_turn;
      if (grid.empty() || pitch * static_cast<double>(step) < kLeastLinedBlock) continue;
      const auto [first, end] = run.within(along(seen_.low, axis), along(seen_.high, axis));
      for (std::int64_t index = first - first % step; index <= end; index += step) {
        SpotBox edge = grid;
        along(edge.low, axis) = along(edge.high, axis) = run.first + index * run.pitch;
        const bool starts_turn = index % run.each_turn == 0 && index > 0 && index < run.count;
        const Color color =
            starts_turn ? theme_.working : theme_.muted.faded(static_cast<float>(std::clamp(pitch / 70, 0.2, 0.65)));
        canvas_.fill(rect_of(edge).inset(starts_turn ? -size::kHair : -0.6F), color);
      }
    }
  }

  /// Where no rule says so: between neighbouring cells of different blocks.
  void paint_writer_edges() const {
    const SpotBox data = seen_.within(array_.box());
    if (panel_.camera.scale() < kSingleCellWidth || data.empty()) return;
    const auto block_at = [&](Spot spot) {
      const std::optional<ThreadId> owner =
          array_.box().holds(spot) ? brush_.now.look(array_, spot).owner : std::nullopt;
      return owner ? owner->block : UINT64_MAX;
    };
    for (Spot spot = data.low; spot.y < data.high.y; ++spot.y) {
      for (spot.x = data.low.x; spot.x < data.high.x; ++spot.x) {
        const Rect cell = rect_of(SpotBox::of(spot));
        const std::uint64_t own = block_at(spot);
        if (own != block_at(spot + Spot{1, 0}))
          canvas_.fill(Rect{cell.right(), cell.y, 0, cell.h}.inset(-1), theme_.muted);
        if (own != block_at(spot + Spot{0, 1}))
          canvas_.fill(Rect{cell.x, cell.bottom(), cell.w, 0}.inset(-1), theme_.muted);
      }
    }
  }

  void paint_running(const Placement& placement) const {
    const std::span<const Resident> running = brush_.now.running();
    for (const Resident& resident : running.first(std::min(running.size(), kMostRunningDrawn))) {
      for (const Rect rect : rects_of(placement.block_box.moved(placement.shift_of(resident.block)))) {
        canvas_.fill(rect.inset(std::min(1.0F, rect.w / 12)), theme_.busy_sm.faded(0.9F));
        if (rect.w < size::kTextRow) continue;
        const Rect label = rect.clipped_to(panel_.viewport);
        text_if_it_fits(canvas_, label, fmt::format("SM {}", resident.sm), font::kSmall, theme_.text);
      }
    }
  }

  /// By colour alone, 132 SMs could not be told apart.
  void paint_sms(const Placement& placement) const {
    for_each_block(
        placement, BlockRun::of(placement, 0), BlockRun::of(placement, 1), [&](std::uint64_t block, Rect rect) {
          const std::optional<std::uint32_t> sm = brush_.now.sm_of(block);
          const std::string name = fmt::format("SM {}", sm.value_or(0));
          const Rect tag = rect.centered(canvas_.text_width(name, font::kSmall) + size::kGap, size::kTextRow);
          if (!sm || tag.w > rect.w) return;
          canvas_.fill(tag, theme_.background.faded(0.85F), size::kCellRadius);
          canvas_.text(tag, name, font::kSmall, theme_.text, Align::Center);
        });
  }

  void paint_selection(const Placement& placement) const {
    const ThreadId selected = brush_.now.selected();
    const Spot shift = placement.shift_of(selected.block);
    std::vector<Ring> rings;
    for (const Rect rect : rects_of(placement.block_box.moved(shift)))
      rings.push_back({rect.centered(std::max(rect.w, size::kGap), std::max(rect.h, size::kGap)), theme_.selection});
    const std::size_t first = selected.thread - selected.thread % kWarpSize;
    SpotBox warp = SpotBox::of(placement.firsts[first]);
    const std::size_t lanes = std::min<std::size_t>(kWarpSize, placement.firsts.size() - first);
    for (const Spot spot : std::span(placement.firsts).subspan(first, lanes)) warp = warp.joined(SpotBox::of(spot));
    const Spot size = warp.size();
    const bool is_box = std::cmp_equal(size.x * size.y * size.z, lanes) && placement.firsts.size() > kWarpSize;
    for (const Rect rect : is_box&& panel_.camera.scale() >= 3 ? rects_of(warp.moved(shift)) : std::vector<Rect>())
      rings.push_back({rect, theme_.keyword});
    // On an input, white would say that the thread writes there. Its reads have rings of their own.
    const bool shows_place = &array_ == brush_.now.home() || brush_.now.story(selected) == nullptr;
    for (const Rect rect : shows_place ? rects_of(SpotBox::of(placement.first_of(selected))) : std::vector<Rect>())
      rings.push_back({rect.centered(std::max(rect.w, size::kTight), std::max(rect.h, size::kTight)), theme_.selection,
                       rect.w / 12});
    paint_rings(brush_.frame, rings);
  }

 private:
  [[nodiscard]] Rect rect_of(const SpotBox& box) const {
    return panel_.camera.to_screen(panel_.tiling.rect_of(box, seen_.low.z));
  }

  /// Of a box of the placement, as far as it is in this slice.
  [[nodiscard]] std::vector<Rect> rects_of(const SpotBox& placed) const {
    std::vector<Rect> rects;
    for (const SpotBox& box : boxes_on_array(array_, placed)) {
      if (!box.within(seen_).empty()) rects.push_back(rect_of(box));
    }
    return rects;
  }

  template <typename Take>
  void for_each_block(const Placement& placement, const BlockRun& across, const BlockRun& down, Take take) const {
    if (static_cast<double>(std::min(across.pitch, down.pitch)) * panel_.camera.scale() < kFramedCell) return;
    const auto [left, right] = across.within(seen_.low.x, seen_.high.x);
    const auto [top, bottom] = down.within(seen_.low.y, seen_.high.y);
    for (std::int64_t y = top; y < bottom; ++y) {
      for (std::int64_t x = left; x < right; ++x) {
        const Spot corner{across.first + x * across.pitch, down.first + y * down.pitch, seen_.low.z};
        if (const auto block = placement.block_at(corner))
          take(block->first.id.block, rect_of({corner, corner + placement.block_box.size()}));
      }
    }
  }

  void paint_frames(const Placement& placement, const BlockRun& across, const BlockRun& down) const {
    for_each_block(placement, across, down, [&](std::uint64_t block, Rect rect) {
      canvas_.outline(rect.inset(0.5F), brush_.block_color(block), size::kRadius, size::kLine);
    });
  }

  const MapBrush& brush_;
  Canvas& canvas_;
  const Theme& theme_;
  const PlanePanel& panel_;
  const MapArray& array_;
  SpotBox seen_;
};

/// The numbers of things along one side of the picture. `place(from, to)` is the rectangle for a stretch of cells.
template <typename Place, typename Name>
void paint_ruler(Canvas& canvas, bool is_across, const BlockRun& run, std::pair<std::int64_t, std::int64_t> seen,
                 double least_cells, Color color, Place place, Name name) {
  const double least = least_cells / static_cast<double>(run.pitch);
  const std::int64_t step = least <= 1 ? 1 : round_step(1.6 * least, run.count % 8 == 0);
  const auto [first, end] = run.within(seen.first, seen.second);
  for (std::int64_t index = first + (step - first % step) % step; index < end; index += step) {
    const std::int64_t from = run.first + index * run.pitch;
    const Rect rect = place(from, from + run.pitch);
    const std::vector<std::string> names = name(run.number(index));
    if (run.pitch > 1 && step == 1) canvas.fill(rect.inset(size::kHair), color.faded(0.14F), size::kCellRadius);
    // The number of one that the edge has cut short would lie over its neighbour's.
    const float needed = is_across ? canvas.text_width(names.back(), font::kSmall) : font::kSmall.size;
    if (step == 1 && (is_across ? rect.w : rect.h) < needed) continue;
    const auto fits = std::ranges::find_if(names, [&](const std::string& text) {
      return canvas.text_width(text, font::kSmall) + (text == names.back() ? 0 : size::kPad) < rect.w;
    });
    canvas.text(rect.centered(std::max(rect.w, 3 * size::kControl), std::max(rect.h, size::kTextRow)),
                fits != names.end() ? *fits : names.back(), font::kSmall, color, Align::Center);
  }
}

}  // namespace

void paint_blocks(const MapBrush& brush, const PlanePanel& panel, const SpotBox& seen) {
  const SlicePainter painter(brush, panel, seen);
  const std::optional<Placement>& placement = panel.array->placement;
  if (!placement || placement->is_flat) painter.paint_writer_edges();
  if (!placement) return;
  if (!placement->is_flat) painter.paint_lines(*placement);
  if (!placement->is_flat && brush.ink(*panel.array).coloring() == MapColoring::Sm) painter.paint_sms(*placement);
  if (panel.array == brush.now.home() || panel.array->is_written) painter.paint_running(*placement);
  if (!brush.now.is_flitting()) painter.paint_selection(*placement);
}

void paint_rulers(const MapBrush& brush, const PlanePanel& panel) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const MapArray& array = *panel.array;
  const Rect covered = panel.covered();
  const std::vector<SpotBox> seen = panel.tiling.seen_in(panel.camera.visible());
  bool is_named = false;
  for (const std::size_t axis : {0, 1}) {
    const auto place_in = [&](float away, float depth) {
      return [&, away, depth](std::int64_t from, std::int64_t to) {
        const Rect cells = panel.camera.to_screen(panel.tiling.rect_of({{from, from}, {to, to}}, 0));
        const float left = std::max(cells.x, covered.x);
        const float top = std::max(cells.y, covered.y);
        return axis == 0 ? Rect{left, covered.y - away - depth, std::min(cells.right(), covered.right()) - left, depth}
                         : Rect{covered.x - away - depth, top, depth, std::min(cells.bottom(), covered.bottom()) - top};
      };
    };
    if (seen.empty()) return;
    const std::pair stretch{along(seen.front().low, axis), along(seen.front().high, axis)};
    const auto label_cells = [&](std::int64_t largest) {
      return (axis == 0 ? canvas.text_width(std::to_string(largest), font::kSmall) + size::kGap : size::kTextRow) /
             panel.camera.scale();
    };
    const float depth = axis == 0 ? kRulerHeight : panel.ruler_width;
    const std::int64_t origin = along(array.geometry.origin, axis);
    const std::int64_t cells = along(panel.tiling.extent().high, axis);
    const std::string variable = axis == 0 ? index_variable(brush.now, array, axis) : "";
    paint_ruler(canvas, axis == 0, {.count = cells, .each_turn = cells}, stretch, label_cells(stretch.second),
                theme.muted, place_in(0, depth), [&](std::int64_t index) {
                  const std::string number = std::to_string(index - origin);
                  return variable.empty() ? std::vector{number}
                                          : std::vector{fmt::format("{} {}", variable, number), number};
                });
    if (panel.rulers < 2 || !array.placement) continue;
    const BlockRun run = BlockRun::of(*array.placement, axis);
    // A grid that has no blocks this way need not have that index at all.
    const Dim3 block = brush.now.begin().block;
    const bool has_index = run.count > 1 || along(Spot{block.x, block.y, block.z}, run.grid_axis) > 1;
    const float corner = panel.ruler_width + kRulerHeight + size::kGap;
    if (!has_index) continue;
    // It stands at the start of the first ruler that it names.
    if (!std::exchange(is_named, true)) {
      canvas.text({covered.x - corner, covered.y - (axis == 0 ? 2 : 1) * kRulerHeight, corner, kRulerHeight}, "block",
                  font::kSmall, theme.builtin);
    }
    paint_ruler(canvas, axis == 0, run, stretch, label_cells(run.each_turn), theme.builtin,
                place_in(depth, axis == 0 ? kRulerHeight : kRulerHeight + size::kGap), [&](std::int64_t index) {
                  return std::vector{fmt::format("blockIdx.{} = {}", "xyz"[run.grid_axis], index),
                                     std::to_string(index)};
                });
  }
}

}  // namespace wg::viz
