#include "viz/views/panels/thread_map.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "viz/model/panels/thread_map_layout.h"
#include "viz/views/answer.h"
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

void paint(const Frame& frame, const ThreadMapLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const TracedBlock& block = *frame.navigator.block();
  const Dim3 threads = layout.threads;
  const bool by_stage = frame.navigator.inside_block();
  const Stage& stage = block.order().stages()[block.order().stage_at(frame.navigator.cursor().block_clock())];
  const std::vector<std::uint32_t>& busier = block.extra_work().threads;

  caption(canvas, layout.title, "Threads",
          by_stage
              ? fmt::format("{} at work in {}", grouped(stage.active_threads()), counted(stage.active_warps(), "warp"))
              : "of block " + position_text(frame.launch().begin.grid, frame.selection().block));
  for (std::uint32_t thread = 0; thread < threads.volume(); ++thread) {
    const bool works =
        by_stage ? has_lane(stage.active[thread / kWarpSize], thread % kWarpSize) : block.access_counts()[thread] != 0;
    const Rect cell = layout.cell(thread);
    if (works && std::ranges::binary_search(busier, thread)) {
      canvas.hatch(cell, theme.warning, size::kHair);
    } else {
      canvas.fill(cell, works ? theme.even_warp : theme.waiting, size::kHair);
    }
  }
  selection_ring(canvas, layout.cell(frame.selection().thread()), theme.selection);
  if (std::optional<Rect> key = layout.extra_work)
    legend(canvas, *key, theme.warning, extra_work_text(block.extra_work(), threads), Swatch::Hatched);
}

}  // namespace

void draw_thread_map(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  const ThreadMapLayout layout = ThreadMapLayout::of(block, frame.launch().begin.block, area, frame.canvas.metrics());
  paint(frame, layout);
  answer(frame, respond(layout, block, frame.selection().thread(), frame.canvas.mouse()));
}

}  // namespace wg::viz
