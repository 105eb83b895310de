#include "viz/views/motion/motion_scenes.h"

#include "viz/views/motion/blocks_scene.h"
#include "viz/views/motion/race_scene.h"
#include "viz/views/motion/tiles_scene.h"
#include "viz/views/motion/tree_scene.h"

namespace wg::viz {

std::unique_ptr<MapScene> make_motion_scene(MapPicture picture) {
  if (picture == MapPicture::Tiles) return make_tiles_scene();
  if (picture == MapPicture::Tree) return make_tree_scene();
  return picture == MapPicture::Blocks ? make_blocks_scene() : make_race_scene();
}

}  // namespace wg::viz
