#include "viz/views/map/map_page.h"

#include "viz/model/map/map_axis.h"
#include "viz/views/motion/motion_scenes.h"
#include "viz/views/variables/table_scene.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

ViewEntry MapPage::entry() {
  return {.info = {.id = View::Map, .name = "Map", .key = 'Y', .help = "Map view", .axis = &map_axis()},
          .layout = {.width = ViewWidth::Wide, .room = {1260, 800}},
          .make = make_page<MapPage>};
}

MapScene* MapPage::scene(const Frame& frame) {
  const MapPicture picture = frame.navigator.map().picture();
  std::unique_ptr<MapScene>& scene = scenes_[static_cast<std::size_t>(picture)];
  if (!scene && picture != MapPicture::Grid)
    scene = picture == MapPicture::Table ? make_table_scene() : make_motion_scene(picture);
  return scene.get();
}

Headline MapPage::headline(const Frame& frame) {
  return scene(frame) != nullptr ? scene(frame)->headline(frame) : Headline{};
}

void MapPage::draw(const Frame& frame, Rect area) {
  Rect controls = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kGap);
  for (const MapPicture picture : frame.navigator.map().pictures()) {
    if (button_at_left(frame.canvas, controls, kMapPictureWords[static_cast<std::size_t>(picture)]))
      frame.ask(action::ChoosePicture{picture});
  }
  if (MapScene* shown = scene(frame))
    frame.canvas.text(controls, shown->draw(frame, area), font::kSmall, frame.theme.muted, Align::Right);
}

}  // namespace wg::viz
