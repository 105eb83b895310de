// The picture of one matrix instruction: the warp's lanes, its tiles, and one lane's registers.
#pragma once

#include "viz/model/matrix/matrix_scene.h"
#include "viz/views/frame.h"

namespace wg::viz {

/// The scene is of the selected warp.
void draw_matrix_picture(const Frame& frame, const MatrixScene& scene, Rect area);

}  // namespace wg::viz
