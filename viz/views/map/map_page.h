// The Map, as the Viewer knows it.
#pragma once

#include <array>
#include <memory>

#include "viz/views/map/map_scene.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class GridScene;
class MapPalette;

class MapPage final : public ViewPage {
 public:
  MapPage();
  ~MapPage() override;

  [[nodiscard]] static ViewEntry entry();

  void prepare(Navigator& navigator) override;
  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

  void note_look(const Navigator& navigator, Place& place) const override;
  bool take_setting(const std::string& name, const std::string& value) override;

 private:
  [[nodiscard]] MapScene& scene(const Frame& frame);

  std::unique_ptr<MapPalette> palette_;
  GridScene* grid_ = nullptr;
  std::array<std::unique_ptr<MapScene>, kMapPictureWords.size()> scenes_;
};

}  // namespace wg::viz
