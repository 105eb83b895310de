#include "viz/views/gpu/gpu_page.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/views/gpu/chip_picture.h"
#include "viz/views/gpu/fold_picture.h"

namespace wg::viz {

ViewEntry GpuPage::entry() {
  return {.info = {.id = View::Gpu, .name = "GPU", .key = 'G', .help = "GPU view", .axis = &launch_axis()},
          .make = make_page<GpuPage>};
}

Headline GpuPage::headline(const Frame& frame) {
  const LaunchBegin& begin = frame.launch().begin;
  const std::uint64_t count = begin.grid.volume();
  const std::uint32_t sms = frame.device().sm_count;
  const std::string blocks = counted(count, "block");
  const ScheduleIndex* schedule = frame.navigator.schedule();
  if (const std::uint64_t room = begin.occupancy ? begin.occupancy->blocks_per_sm : 0; room != 0 && count > room * sms)
    return {fmt::format("{} take turns on {}, {} at a time on each", blocks, counted(sms, "SM"), room)};
  if (schedule == nullptr || schedule->block_count() < count)
    return {fmt::format("The launch has {} of {}", blocks, counted(begin.block.volume(), "thread"))};
  const std::size_t used = schedule->used_sms().size();
  const char* verb = count == 1 ? "runs" : "run";
  if (used == sms) return {fmt::format("{} {} on all {}", blocks, verb, counted(sms, "SM"))};
  return {fmt::format("{} {} on {} of the {}", blocks, verb, used, counted(sms, "SM"))};
}

void GpuPage::draw(const Frame& frame, Rect area) {
  // The part of the height that the grid and the block take.
  constexpr float kTopShare = 0.49F;
  const Rect top = area.cut_top(area.h * kTopShare);
  grid_.draw(frame, top.column(0, 2, size::kPad));
  draw_fold_picture(frame, top.column(1, 2, size::kPad));
  draw_chip_picture(frame, area);
}

}  // namespace wg::viz
