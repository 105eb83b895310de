// Paints the pictures of the Speed view.
#pragma once

#include "viz/model/speed/cache_film.h"
#include "viz/model/speed/roofline.h"
#include "viz/model/speed/scheduler_run.h"
#include "viz/views/frame.h"

namespace wg::viz {

/// The SMs, the caches and DRAM, with the flows between them to scale.
void paint_hierarchy(const Frame& frame, Rect area, const Speed& speed);
/// The time that each part alone would need.
void paint_part_times(const Frame& frame, Rect area, const Speed& speed);
void paint_roofline(const Frame& frame, Rect area, const Roofline& roofline);
/// `played` is a share of all of it.
void paint_scheduler(const Frame& frame, Rect area, const SchedulerRun& run, float played);
void paint_cache(const Frame& frame, Rect area, const CacheFilm& film, float played);

}  // namespace wg::viz
