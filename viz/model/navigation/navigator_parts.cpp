#include "viz/model/navigation/navigator_parts.h"

#include <algorithm>

#include "core/analysis/costs/shapes.h"

namespace wg::viz {

const Launch* NavigatorParts::launch() const {
  if (selection().trial != 0) return &recording->trials().at(selection().trial);
  return selection().launch == 0 ? nullptr : &recording->launches()[selection().launch - 1];
}

bool NavigatorParts::has_shape() const {
  if (launch() == nullptr) return false;
  const Dim3 threads = launch()->begin.block;
  const Dim3 grid = launch()->begin.grid;
  return std::max(grid.y, grid.z) <= kMaxGridDepth && grid.volume() > 0 && threads.volume() > 0 &&
         threads.volume() <= kMostBlockThreads && std::max({threads.x, threads.y, threads.z}) <= kMostBlockThreads;
}

void NavigatorParts::settle() {
  trials.follow_results(*this);
  const Launch* shown = launch();
  if (shown != nullptr) finding.follow_launch(*recording, *shown);
  if (!has_shape()) return;
  derived.follow_schedule(*shown, *recording->device());
  selector.follow_traces(*this);
  if (view.info().id == View::Map) map.follow(*this);
  const std::uint64_t block = selection().block;
  const bool is_traced = derived.follow_block(*recording, *shown, block);
  // Running the program again may have effects of its own, so that takes a click.
  if (!is_traced && (selector.is_block_chosen() || axis().is_inside_block()))
    control.want_trace(*shown, block, selector.is_block_chosen());
  playhead.cursor().link(derived.time_on_sm(block),
                         derived.block() != nullptr ? derived.block()->order().duration() : 0);
  finding.follow_trace(*this);
  settle_cursor();
}

void NavigatorParts::settle_cursor() {
  if (!has_shape()) return;
  if (const auto warp = playhead.interleaved_warp(*this)) selector.take_warp(*warp);
  const bool is_new_lane = selector.fit_lane(*launch());
  derived.follow_event(selection().warp, selection().lane, playhead.cursor().block_clock(), is_new_lane,
                       axis().is_inside_block());
}

}  // namespace wg::viz
