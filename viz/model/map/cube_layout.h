// A 3-D array as a cube that can be turned.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "viz/model/map/map_now.h"

namespace wg::viz {

using Quad = std::array<Point, 4>;

/// In radians: about the screen's vertical, and then about its horizontal.
struct CubeTurn {
  double yaw = 0.55;
  double pitch = 0.42;
};

class CubeLayout {
 public:
  /// A cell as a small cube of its own: the three sides that can be seen, and its middle.
  struct Die {
    Spot spot;
    std::array<Quad, 3> sides;
    Point middle;
  };
  struct Sheet {
    std::int64_t slice = 0;
    Quad corners;
  };

  CubeLayout(const MapArray& array, Rect area, CubeTurn turn);

  /// From the back to the front. A small array has dice, with those of the threads that overhang it; a large one has
  /// some of its slices as sheets.
  [[nodiscard]] const std::vector<Die>& dice() const { return dice_; }
  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }
  /// The width of a cell on the screen.
  [[nodiscard]] float cell_size() const { return static_cast<float>(scale_); }
  /// The twelve edges around some cells.
  [[nodiscard]] std::vector<std::pair<Point, Point>> edges_of(const SpotBox& box) const;
  /// Where a step of 1 along an axis leads on the screen, at a scale of 1.
  [[nodiscard]] Point way_of(std::size_t axis) const;
  /// The nearest.
  [[nodiscard]] std::optional<Spot> spot_at(Point point) const;

 private:
  using Place = std::array<double, 3>;

  /// The middle of a cell, with blocks and slices drawn apart.
  [[nodiscard]] Place place_of(Spot spot) const;
  /// Across, down and away from the eye.
  [[nodiscard]] Place turned(Place place) const;
  [[nodiscard]] Point on_screen(Place place) const;
  void add_dice();
  void add_sheets();

  const MapArray* array_;
  SpotBox extent_;
  CubeTurn turn_;
  bool has_dice_ = false;
  Place middle_{};
  Point centre_;
  double scale_ = 1;
  std::vector<Die> dice_;
  std::vector<Sheet> sheets_;
};

}  // namespace wg::viz
