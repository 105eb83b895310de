// Which part of a large plane, the world, is seen in a rectangle of the screen, and how large.
#pragma once

#include <optional>

#include "viz/model/geometry.h"

namespace wg::viz {

/// A float cannot tell cell 2^24 from the next. A double has four million steps within each of 2^31 cells.
struct WorldPoint {
  double x = 0;
  double y = 0;
};

struct WorldRect {
  double x = 0;
  double y = 0;
  double w = 0;
  double h = 0;

  [[nodiscard]] constexpr double right() const { return x + w; }
  [[nodiscard]] constexpr double bottom() const { return y + h; }
  [[nodiscard]] constexpr WorldPoint center() const { return {x + w / 2, y + h / 2}; }
};

struct CameraLimits {
  /// Where this is larger than the viewport it covers it, and elsewhere it is centred. Empty for an endless world.
  std::optional<WorldRect> world;
  /// With a world, zooming out also stops once all of it is seen.
  double min_scale = 1e-12;
  double max_scale = 1e6;
};

/// The scale is the screen's units to one of the world's. Every change keeps within the limits. One that is given no
/// finite number, or no positive size, is ignored, so that a stray gesture cannot lose the picture for good.
class Camera {
 public:
  /// Shows all of the limits' world. With none, the world's origin is at the viewport's corner, and the scale is 1.
  explicit Camera(Rect viewport, const CameraLimits& limits = {});
  /// Has `corner` at the viewport's top left, and no limits. The scale is positive.
  Camera(Rect viewport, WorldPoint corner, double scale);

  [[nodiscard]] Rect viewport() const { return viewport_; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] const CameraLimits& limits() const { return limits_; }
  /// What lies in the viewport. A layout visits only this, and so costs the same in a world of any size.
  [[nodiscard]] WorldRect visible() const;

  [[nodiscard]] WorldPoint to_world(Point point) const;
  [[nodiscard]] Point to_screen(WorldPoint point) const;
  /// Cut as by within_reach().
  [[nodiscard]] Rect to_screen(WorldRect rect) const;
  /// Brings in the edges that lie so far outside the viewport that in floats they would move those in sight.
  [[nodiscard]] WorldRect within_reach(WorldRect rect) const;

  /// Both keep the middle of the picture and its scale, as far as the limits allow. A move goes on.
  void set_viewport(Rect viewport);
  void set_limits(const CameraLimits& limits);

  /// Moves the picture by this much of the screen. This and the next two end a move.
  void pan(Point by);
  /// Enlarges the picture. What is at `point` stays there.
  void zoom_about(Point point, double factor);
  /// Centres the rectangle, as large as the viewport allows.
  void fit(WorldRect target);

  /// Begins an eased move that ends as fit() would. With no seconds, as for reduced motion, it lands at once.
  void move_to(WorldRect target, double seconds);
  void advance(double seconds);
  /// While it is, the window must keep drawing.
  [[nodiscard]] bool is_moving() const { return move_.has_value(); }
  /// The scale once the move has ended, if there is one.
  [[nodiscard]] double final_scale() const { return move_ ? allowed_scale(fitting_scale(move_->target)) : scale_; }

 private:
  struct Aim {
    WorldPoint center;
    double scale = 1;
  };
  struct Move {
    Aim from;
    WorldRect target;
    double seconds = 0;
    double elapsed = 0;
  };

  [[nodiscard]] Aim aim() const { return {visible().center(), scale_}; }
  [[nodiscard]] double fitting_scale(WorldRect rect) const;
  [[nodiscard]] double allowed_scale(double scale) const;
  [[nodiscard]] Aim allowed(Aim wanted) const;
  void take(Aim wanted);

  Rect viewport_;
  CameraLimits limits_;
  WorldPoint corner_;  ///< What is at the viewport's top left.
  double scale_ = 1;
  std::optional<Move> move_;
};

}  // namespace wg::viz
