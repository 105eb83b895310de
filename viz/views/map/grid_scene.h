// The Map's first picture: the whole grid over its data, and the zoom into it.
#pragma once

#include <optional>

#include "viz/model/map/block_drag.h"
#include "viz/model/map/map_zoom.h"
#include "viz/views/map/map_palette.h"
#include "viz/views/map/map_scene.h"

namespace wg::viz {

class GridScene final : public MapScene {
 public:
  /// The palette must outlive this.
  explicit GridScene(MapPalette& palette) : palette_(&palette) {}

  [[nodiscard]] Headline headline(const Frame& frame) override;
  std::string draw(const Frame& frame, Rect area) override;
  /// As action::ZoomMap counts it.
  [[nodiscard]] double zoom_level() const { return zoom_.level(); }

 private:
  void draw_strip(const MapBrush& brush, Rect area);
  void draw_plane(const MapBrush& brush, Rect area);
  void follow_drag(const MapBrush& brush, const std::optional<BlockHandle>& handle, Rect viewport);
  void want_detail(const MapBrush& brush, const MapArray& array, const SpotBox& seen);
  void ask_for_detail(const Frame& frame, Rect area);
  [[nodiscard]] Mouse mouse_on_picture(const Frame& frame) const;

  MapPalette* palette_;
  MapZoom zoom_;
  BlockDrag drag_;
  /// Whether the mouse was on the block's knob in the last frame, and so is not the camera's.
  bool is_on_knob_ = false;
  /// Where the button that fetches detail lay over the picture in the last frame.
  Rect fetch_button_;
  /// What is missing for a sharp picture in this frame.
  std::optional<action::WantCells> wanted_;
  Rect overview_;
  std::size_t left_out_ = 0;
};

}  // namespace wg::viz
