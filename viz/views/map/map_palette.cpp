#include "viz/views/map/map_palette.h"

#include <utility>

namespace wg::viz {

MapNow MapPalette::now(const Frame& frame) {
  const MapCursor& map = frame.navigator.map();
  const MapSubject& subject = *map.subject();
  if (const std::pair wanted{subject.revision, map.steps_revision()}; std::exchange(made_for_, wanted) != wanted) {
    threads_.reset();
    if (map.steps() != nullptr) threads_ = std::make_unique<ThreadIndex>(subject, *map.steps(), *map.workings());
    scales_.clear();
    for (const MapArray& array : subject.arrays)
      scales_.push_back(known_scales_.of(frame.navigator.recording(), subject, array));
  }
  return {frame.navigator, threads_.get()};
}

MapBrush MapPalette::brush(const Frame& frame, const MapNow& now) {
  bitmaps_.begin_frame(now, frame.theme);
  MapBrush brush{frame, now, bitmaps_, {}};
  for (const MapArray& array : now.subject().arrays)
    brush.inks.emplace_back(frame.theme, now, array, scales_[brush.inks.size()]);
  return brush;
}

}  // namespace wg::viz
