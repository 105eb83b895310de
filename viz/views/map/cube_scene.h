// The Map's picture of a 3-D array as a cube, which a drag turns.
#pragma once

#include <optional>

#include "viz/model/map/cube_layout.h"
#include "viz/views/map/map_palette.h"
#include "viz/views/map/map_scene.h"

namespace wg::viz {

class CubeScene final : public MapScene {
 public:
  /// The palette must outlive this.
  explicit CubeScene(MapPalette& palette) : palette_(&palette) {}

  [[nodiscard]] Headline headline(const Frame& frame) override;
  std::string draw(const Frame& frame, Rect area) override;

 private:
  /// Returns whether the button was let go without having turned it.
  bool follow_mouse(const Pointer& pointer);

  MapPalette* palette_;
  CubeTurn turn_;
  std::optional<Point> grip_;
  bool has_turned_ = false;
};

}  // namespace wg::viz
