#include "viz/model/motion/motion_pictures.h"

namespace wg::viz {

MotionPictures motion_pictures(const Recording& /*recording*/, const Launch& /*launch*/, const LaunchSteps& /*steps*/,
                               std::uint64_t /*block*/) {
  return {};
}

}  // namespace wg::viz
