// The Map's one camera, and its levels: the whole grid, a block, a warp, a thread and its bytes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "viz/model/camera/camera_control.h"
#include "viz/model/map/map_cursor.h"

namespace wg::viz {

/// What each level shows, around the selected thread.
using ZoomLevels = std::array<WorldRect, 5>;

/// The width, in design units, from which a cell shows its bytes; and the most that it can have.
inline constexpr float kBytesCellWidth = 330;
inline constexpr float kLargestCell = 560;

/// What a picture tells the camera of itself, each frame.
struct ZoomFrame {
  Rect viewport;
  CameraLimits limits;
  ZoomLevels levels;
  /// Where a new picture opens. Empty for the whole.
  std::optional<WorldRect> opening;
  /// While this stays the same, as from a launch to its repeat, so does the camera.
  std::array<std::int64_t, 4> picture{};
  /// When this changes, the camera goes to the thread if that is out of sight.
  ThreadId selected;
  std::uint32_t launch = 0;
};

class MapZoom {
 public:
  /// Follows the picture, the requests of the cursor and the mouse. Returns whether the viewport was clicked.
  bool update(const ZoomFrame& frame, const MapCursor& cursor, const Mouse& mouse);

  void centre_on(WorldPoint point);

  [[nodiscard]] bool has_followed(const MapCursor& cursor) const { return cursor.zooms() == zooms_; }
  /// Only after update().
  [[nodiscard]] const Camera& camera() const { return camera_; }
  /// The level that was asked for, or else the one that comes nearest to what the camera shows.
  [[nodiscard]] double level() const { return held_level_.value_or(level_); }
  /// The same if the user has zoomed and the selected thread is in sight, and else 0.
  [[nodiscard]] double level_on_selection() const { return is_on_selection_ ? level_ : 0; }

 private:
  [[nodiscard]] double scale_of(WorldRect rect) const;
  void follow_request(const ZoomFrame& frame, const MapCursor& cursor);
  void note_level(const ZoomLevels& levels);

  Camera camera_{Rect{0, 0, 1, 1}};
  CameraControl control_;
  std::optional<std::array<std::int64_t, 4>> picture_;
  ThreadId selected_;
  std::uint32_t launch_ = 0;
  std::uint64_t zooms_ = 0;
  double seconds_left_ = 0;
  double level_ = 0;
  /// The level that was asked for, until the user moves the camera.
  std::optional<double> held_level_;
  bool is_untouched_ = true;
  bool is_on_selection_ = false;
};

}  // namespace wg::viz
