#include "viz/views/motion/motion_scenes.h"

namespace wg::viz {

std::unique_ptr<MapScene> make_motion_scene(MapPicture /*picture*/) { return nullptr; }

}  // namespace wg::viz
