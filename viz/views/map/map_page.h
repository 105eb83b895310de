// The Map, as the Viewer knows it.
#pragma once

#include <array>
#include <memory>

#include "viz/views/map/map_scene.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class MapPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

 private:
  [[nodiscard]] MapScene* scene(const Frame& frame);

  std::array<std::unique_ptr<MapScene>, kMapPictureWords.size()> scenes_;
};

}  // namespace wg::viz
