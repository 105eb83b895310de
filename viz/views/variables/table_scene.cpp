#include "viz/views/variables/table_scene.h"

namespace wg::viz {

std::unique_ptr<MapScene> make_table_scene() { return nullptr; }

}  // namespace wg::viz
