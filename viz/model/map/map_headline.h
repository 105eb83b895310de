// The one thing that the Map's whole grid has to say.
#pragma once

#include "core/explain/headline.h"
#include "viz/model/map/map_now.h"

namespace wg::viz {

[[nodiscard]] Headline grid_headline(const MapNow& now);
/// For a zoom on the selected block, warp or thread. Empty for the whole grid.
[[nodiscard]] std::optional<Headline> zoomed_headline(const MapNow& now, double level);

/// Where the values on screen come from, if that is not plainly the whole array.
[[nodiscard]] std::string source_note(const MapNow& now);

}  // namespace wg::viz
