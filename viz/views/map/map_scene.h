// One of the Map's pictures, with its own controls and caches.
#pragma once

#include <memory>
#include <string>

#include "viz/views/frame.h"

namespace wg::viz {

/// Both are called only while the picture is one of MapCursor::pictures().
class MapScene {
 public:
  MapScene() = default;
  MapScene(const MapScene&) = delete;
  MapScene& operator=(const MapScene&) = delete;
  virtual ~MapScene() = default;

  [[nodiscard]] virtual Headline headline(const Frame& frame) = 0;
  /// Returns a few quiet words for the corner under it, such as where its values come from.
  virtual std::string draw(const Frame& frame, Rect area) = 0;
};

}  // namespace wg::viz
