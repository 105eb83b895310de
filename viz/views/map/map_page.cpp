#include "viz/views/map/map_page.h"

#include <algorithm>
#include <vector>

#include "viz/model/map/map_axis.h"
#include "viz/model/map/map_look.h"
#include "viz/views/map/cube_scene.h"
#include "viz/views/map/grid_scene.h"
#include "viz/views/motion/motion_scenes.h"
#include "viz/views/variables/table_scene.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr std::array<const char*, kMapPictureWords.size()> kPictureLabels{"Grid",       "Cube", "Tiles", "Tree",
                                                                          "Two blocks", "Race", "Table"};
constexpr std::array<const char*, kMapColoringWords.size()> kColoringLabels{"Value", "Block", "Warp", "SM", "Reads"};

Action next_picture(const Navigator& navigator, int /*direction*/) {
  const std::span<const MapPicture> all = navigator.map().pictures();
  const auto next = std::ranges::find(all, navigator.map().picture()) - all.begin() + 1;
  return action::ChoosePicture{all[static_cast<std::size_t>(next) % all.size()]};
}

Action next_coloring(const Navigator& navigator, int /*direction*/) {
  const std::size_t next = static_cast<std::size_t>(navigator.map().coloring()) + 1;
  return action::ChooseColoring{static_cast<MapColoring>(next % kColoringLabels.size())};
}

/// Cuts them off the left of the row.
void draw_picture_choices(const Frame& frame, Rect& row) {
  const std::span<const MapPicture> pictures = frame.navigator.map().pictures();
  if (pictures.size() < 2) return;
  std::vector<const char*> labels;
  for (const MapPicture picture : pictures) labels.push_back(kPictureLabels[static_cast<std::size_t>(picture)]);
  const auto shown =
      static_cast<std::size_t>(std::ranges::find(pictures, frame.navigator.map().picture()) - pictures.begin());
  const std::size_t chosen = choices(frame.canvas, row.cut_left(choices_width(frame.canvas, labels)), labels, shown);
  if (chosen != shown) frame.ask(action::ChoosePicture{pictures[chosen]});
  row.cut_left(size::kPad);
}

void draw_coloring_choices(const Frame& frame, Rect& row) {
  if (frame.is_alone) {
    const std::string key =
        std::string("Colour: ") + kColoringLabels[static_cast<std::size_t>(frame.navigator.map().coloring())];
    row.cut_left(frame.canvas.text(row, key, font::kSmall, frame.theme.muted) + size::kPad);
    return;
  }
  const float width = choices_width(frame.canvas, kColoringLabels);
  if (width > row.w) return;
  MapColoring coloring = frame.navigator.map().coloring();
  choose(frame.canvas, row.cut_left(width), kColoringLabels, coloring);
  if (coloring != frame.navigator.map().coloring()) frame.ask(action::ChooseColoring{coloring});
  row.cut_left(size::kPad);
}

}  // namespace

MapPage::MapPage() : palette_(std::make_unique<MapPalette>()) {
  auto grid = std::make_unique<GridScene>(*palette_);
  grid_ = grid.get();
  scenes_[static_cast<std::size_t>(MapPicture::Grid)] = std::move(grid);
  scenes_[static_cast<std::size_t>(MapPicture::Cube)] = std::make_unique<CubeScene>(*palette_);
}

MapPage::~MapPage() = default;

ViewEntry MapPage::entry() {
  return {.info = {.id = View::Map, .name = "Map", .key = 'Y', .help = "Map view", .axis = &map_axis()},
          .layout = {.room = {1254, 900}},
          .keys = {.inside = {{"-, +",
                               "Zoom out or in",
                               {"-_", "+="},
                               [](const Navigator&, int d) -> Action { return action::ZoomMap{.levels = d}; }},
                              {"<, >",
                               "Slower or faster",
                               {"<", ">"},
                               [](const Navigator&, int d) -> Action { return action::ChangeSpeed{d}; }},
                              {"Tab", "The next picture", {unrepeated(ImGuiKey_Tab)}, next_picture},
                              {"H", "The next colouring", {unrepeated(ImGuiKey_H)}, next_coloring}}},
          .make = make_page<MapPage>};
}

void MapPage::prepare(Navigator& navigator) {
  if (navigator.map().subject() == nullptr) navigator.sync();
}

MapScene& MapPage::scene(const Frame& frame) {
  const MapPicture picture = frame.navigator.map().picture();
  std::unique_ptr<MapScene>& scene = scenes_[static_cast<std::size_t>(picture)];
  if (!scene) scene = picture == MapPicture::Table ? make_table_scene() : make_motion_scene(picture);
  return *scene;
}

Headline MapPage::headline(const Frame& frame) { return scene(frame).headline(frame); }

void MapPage::draw(const Frame& frame, Rect area) {
  Rect controls = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kGap);
  const std::string note = scene(frame).draw(frame, area);
  if (!frame.is_alone) draw_picture_choices(frame, controls);
  const MapPicture picture = frame.navigator.map().picture();
  if (picture == MapPicture::Grid || picture == MapPicture::Cube) draw_coloring_choices(frame, controls);
  if (frame.canvas.text_width(note, font::kSmall) <= controls.w) {
    frame.canvas.text(controls, note, font::kSmall, frame.theme.muted, Align::Right);
  } else if (!note.empty()) {
    // It may be what says that values are sampled, so it is never left out.
    frame.canvas.begin_layer();
    const Rect above =
        area.cut_bottom(size::kTextRow).cut_right(frame.canvas.text_width(note, font::kSmall) + size::kGap);
    frame.canvas.fill(above, frame.theme.background, size::kCellRadius);
    frame.canvas.text(above, note, font::kSmall, frame.theme.muted, Align::Right);
  }
}

void MapPage::note_look(const Navigator& navigator, Place& place) const {
  note_map_look(navigator, grid_->zoom_level(), place);
}

bool MapPage::take_setting(const std::string& name, const std::string& /*value*/) { return is_map_setting(name); }

}  // namespace wg::viz
