// Which pictures of data in motion suit a launch.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/steps/launch_steps.h"
#include "viz/model/map/map_picture.h"

namespace wg::viz {

struct MotionPictures {
  /// Of Tiles, Tree, Blocks and Race, in that order.
  std::vector<MapPicture> offered;
  /// One of those, if it says more at first sight than the whole grid does.
  std::optional<MapPicture> opens_in;
};

/// `steps` has the block.
[[nodiscard]] MotionPictures motion_pictures(const Recording& recording, const Launch& launch, const LaunchSteps& steps,
                                             std::uint64_t block);

}  // namespace wg::viz
