// One side's arrays in the Compare view: a Map of its own, at the launch's end.
#pragma once

#include <memory>
#include <optional>

#include "viz/model/compare/reference.h"
#include "viz/views/map/map_page.h"

namespace wg::viz {

class SideMap {
 public:
  /// `side` is a frame at the launch to show, which has a shape. Clicks and the wheel stay within this Map.
  void draw(const Frame& side, Rect area);

 private:
  LaunchPlace place_;
  std::optional<Navigator> navigator_;
  std::unique_ptr<MapPage> page_;
};

}  // namespace wg::viz
