#include "viz/views/panels/thread_map.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "viz/model/cell_layout.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMaxNamedThreads = 3;

/// "Threads 0, 1 do more, on line 19".
std::string extra_work_text(const ExtraWork& work, Dim3 block) {
  std::string text = counted(work.threads.size(), "thread") + " do more";
  if (work.threads.size() == 1) {
    text = fmt::format("Thread {} does more", position_text(block, work.threads[0]));
  } else if (work.threads.size() <= kMaxNamedThreads && block.x == block.volume()) {
    text = fmt::format("Threads {} do more", fmt::join(work.threads, ", "));
  }
  if (work.lines.empty()) return text;
  return fmt::format("{}, {} line {}", text, work.lines.size() == 1 ? "on" : "from", *work.lines.begin());
}

}  // namespace

void draw_thread_map(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const TracedBlock& block = *frame.navigator.block();
  const Dim3 threads = frame.launch().begin.block;
  const bool by_stage = frame.navigator.inside_block();
  const Stage& stage = block.order().stages()[block.order().stage_at(frame.navigator.cursor().block_clock())];
  const std::vector<std::uint32_t>& busier = block.extra_work().threads;

  caption(canvas, area.cut_top(size::kTextRow), "Threads",
          by_stage
              ? fmt::format("{} at work in {}", grouped(stage.active_threads()), counted(stage.active_warps(), "warp"))
              : "of block " + position_text(frame.launch().begin.grid, frame.selection().block));
  area.cut_top(size::kTight);
  if (!busier.empty()) area.cut_bottom(size::kTextRow);

  const Dim3 shape = threads.x == threads.volume() ? Dim3{kWarpSize, warps_in(threads), 1} : threads;
  const CellLayout layout(
      shape, area,
      {.min_pitch = canvas.pixel(), .max_pitch = size::kTextRow, .max_stretch = 3, .pixel = canvas.pixel()});
  for (std::uint32_t thread = 0; thread < threads.volume(); ++thread) {
    const bool works =
        by_stage ? has_lane(stage.active[thread / kWarpSize], thread % kWarpSize) : block.access_counts()[thread] != 0;
    const Rect cell = layout.cell_rect(layout.cell_of(thread));
    if (works && std::ranges::binary_search(busier, thread)) {
      canvas.hatch(cell, theme.warning, size::kHair);
    } else {
      canvas.fill(cell, works ? theme.even_warp : theme.waiting, size::kHair);
    }
  }
  selection_ring(canvas, layout.cell_rect(layout.cell_of(frame.selection().thread())), theme.selection);
  if (!busier.empty()) {
    Rect row{area.x, layout.bounds().bottom() + size::kLine, area.w, size::kTextRow};
    if (canvas.pointer(row).hovered)
      canvas.set_tooltip(
          "They make accesses that most threads do not, as those that fetch a halo do. Click for each in turn.");
    if (canvas.pointer(row).clicked) {
      const auto next = std::ranges::upper_bound(busier, frame.selection().thread());
      frame.select_thread(next == busier.end() ? busier.front() : *next);
    }
    legend(canvas, row, theme.warning, extra_work_text(block.extra_work(), threads), Swatch::Hatched);
  }

  const Pointer pointer = canvas.pointer(layout.bounds());
  const auto thread = pointer.hovered ? layout.member_at(pointer.position) : std::nullopt;
  if (!thread || *thread >= threads.volume()) return;
  canvas.set_tooltip(
      fmt::format("Thread {}: {}", position_text(threads, *thread), counted(block.access_counts()[*thread], "access")));
  if (pointer.dragging) frame.select_thread(static_cast<std::uint32_t>(*thread));
}

}  // namespace wg::viz
