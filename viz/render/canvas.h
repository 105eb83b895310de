// The surface that panels draw on and read the mouse from, in design units. It owns ImGui's context.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viz/model/camera/camera.h"
#include "viz/model/geometry.h"
#include "viz/model/mouse.h"
#include "viz/model/sizes.h"
#include "viz/render/shape_renderer.h"
#include "viz/render/textures.h"
#include "viz/render/theme.h"

struct ImFont;

namespace wg::viz {

enum class Align { Left, Center, Right };

/// A piece of text of the last frame: what the window shows, in a form that a program can read.
struct DrawnText {
  std::string text;
  Rect bounds;
  std::size_t layer = 0;
  bool shortened = false;
  Font font;  ///< Its size is in the units of the bounds.
};

class Canvas {
  /// How the units that callers draw in lie on the window. A camera changes all of it.
  struct Transform {
    float scale = 1;  ///< The window's units in one of the callers'.
    Point offset;     ///< Where the callers' (0, 0) is, in the window's units.
    Rect bounds;
    Rect clip;
    /// In the window's units: the clip, kept at hand because a frame has tens of thousands of boxes, and the viewport.
    Rect window_clip;
    Rect window_viewport;
  };

 public:
  /// Needs a current OpenGL context with its functions loaded. Throws std::runtime_error if a font is missing.
  explicit Canvas(const std::filesystem::path& font_folder);
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas();

  /// ImGuiIO must hold the window's size and input by now.
  void begin_frame();
  /// Paints the frame into the bound framebuffer.
  void end_frame();
  /// Within a layer, text lies over shapes. A new layer lies over both.
  void begin_layer();

  [[nodiscard]] const Theme& theme() const { return theme_; }
  void set_theme(const Theme& theme) { theme_ = theme; }
  [[nodiscard]] Rect bounds() const { return transform_.bounds; }
  [[nodiscard]] Rect clip() const { return transform_.clip; }
  /// The design units in one of the window's units, in which ImGui and the mouse work.
  [[nodiscard]] float window_unit() const { return 1 / transform_.scale; }
  /// The design units in one pixel. A dense screen has several to each of the window's units.
  [[nodiscard]] float pixel() const { return window_unit() / density_; }
  /// In the window's units, with its edges on pixels.
  [[nodiscard]] Rect to_window(Rect rect) const;
  /// For layouts. They hold until a camera is entered or left.
  [[nodiscard]] ScreenMetrics metrics() const;

  void fill(Rect rect, Color color, float radius = 0) { box(rect, color, radius, 0, 0); }
  void outline(Rect rect, Color color, float radius, float width) { box(rect, color, radius, width, 0); }
  /// Stripes, so that colour is not the only cue.
  void hatch(Rect rect, Color color, float radius = 0, float pitch = size::kHatchPitch) {
    box(rect, color, radius, 0, pitch);
  }
  /// `pulse` is where along the curve, from 0 to 1, a bright dash has got to.
  void curve(Point from, Point to, Color color, float width, std::optional<float> pulse = std::nullopt);

  /// A curve that leaves and arrives sideways. Like arrow_head(), it lies over the layer's shapes.
  void bridge(Point from, Point to, Color color, float width);
  /// Points down at `tip`.
  void arrow_head(Point tip, Color color, float length);
  /// These lie over the layer's shapes too, and in the order of the calls among its text. The corners of a quad go
  /// clockwise from the top left.
  void line(Point from, Point to, Color color, float width);
  void lines(std::span<const Point> through, Color color, float width);
  /// What lies between a line that runs left to right and the height `floor`.
  void shade(std::span<const Point> through, float floor, Color color);
  void arrow(Point from, Point tip, Color color, float width);
  void quad(const std::array<Point, 4>& corners, Color color);
  /// `part` of it, in shares of its sides, with sharp pixels. A bitmap must not change once it has been drawn.
  void image(const std::array<Point, 4>& corners, const std::shared_ptr<const Bitmap>& bitmap,
             Rect part = {0, 0, 1, 1});

  /// One line, centred vertically and shortened with an ellipsis to fit. Returns its width. Never a format string.
  float text(Rect rect, std::string_view text, Font font, Color color, Align align = Align::Left);
  [[nodiscard]] float text_width(std::string_view text, Font font) const;
  /// Wraps text at the top of `area`, and cuts off what it took.
  void paragraph(Rect& area, std::string_view text, Font font, Color color, Align align = Align::Left);
  [[nodiscard]] float paragraph_height(std::string_view text, Font font, float width) const;

  /// Limits rectangles, text and the mouse to an area while it lives.
  class Clip {
   public:
    Clip(Canvas& canvas, Rect area);
    Clip(const Clip&) = delete;
    Clip& operator=(const Clip&) = delete;
    ~Clip();

   private:
    Canvas& canvas_;
    Rect outer_;
  };

  /// While it lives, all drawing is seen through a camera and is limited to its viewport, and so is the mouse. The
  /// canvas then works in the world's units. Since it takes floats, it counts them from a whole-numbered point near
  /// the viewport: local() and world() convert. These can be nested.
  class ThroughCamera {
   public:
    /// The camera's viewport is in the units from before.
    ThroughCamera(Canvas& canvas, const Camera& camera);
    ThroughCamera(const ThroughCamera&) = delete;
    ThroughCamera& operator=(const ThroughCamera&) = delete;
    ~ThroughCamera();

    [[nodiscard]] Point local(WorldPoint point) const;
    [[nodiscard]] Rect local(WorldRect rect) const;
    [[nodiscard]] WorldPoint world(Point point) const { return {origin_.x + point.x, origin_.y + point.y}; }
    /// What the mouse is on, if it is in the viewport.
    [[nodiscard]] std::optional<WorldPoint> hovered() const;

    /// Text, lines and corners grow with the picture. Given these, they look as they would without the camera.
    [[nodiscard]] float unscaled(float length) const { return length / factor_; }
    [[nodiscard]] Font unscaled(Font font) const { return {font.face, unscaled(font.size)}; }

    /// A place in the units from before, in the present ones.
    [[nodiscard]] Rect from_outer(Rect rect) const;

   private:
    Canvas& canvas_;
    Camera camera_;
    WorldPoint origin_;
    Point shift_;  ///< Where the origin is, in the units from before.
    float factor_;
    Transform outer_;
    std::size_t first_text_;
  };

  /// A fixed camera on the whole canvas, which makes all text and drawing `factor` times as large.
  class Zoom {
   public:
    /// `area` is in the units from before, and area() is the same place in the new ones.
    Zoom(Canvas& canvas, Rect area, float factor);

    [[nodiscard]] Rect area() const { return area_; }

   private:
    ThroughCamera through_;
    Rect area_;
  };

  /// In the present units, and with the present clip.
  [[nodiscard]] Mouse mouse() const;
  [[nodiscard]] Pointer pointer(Rect rect) const { return mouse().over(rect); }
  /// ImGuiIO has no gestures, so a window that gets a pinch hands it over here, for the next frame.
  void add_pinch(float factor) { next_pinch_ *= factor; }
  /// While false, there is no mouse: for what lies under a dialog.
  void set_interactive(bool interactive) { interactive_ = interactive; }
  void set_tooltip(std::string text) { tooltip_ = std::move(text); }
  [[nodiscard]] const std::string& tooltip() const { return tooltip_; }

  /// Makes ImGui's own widgets use a font, until ImGui::PopFont().
  void push_font(Font font) const;

  [[nodiscard]] const std::vector<DrawnText>& drawn_texts() const { return drawn_texts_; }
  [[nodiscard]] std::size_t shape_count() const { return shapes_.shape_count(); }

 private:
  class Context;

  void set_clip(Rect area);
  void read_mouse();
  [[nodiscard]] Point window_point(Point point) const;
  /// Calls `draw(list, in_window)` with the clip in force.
  template <typename Draw>
  void with_draw_list(Draw draw);
  void box(Rect rect, Color color, float radius, float outline_width, float hatch_pitch);
  [[nodiscard]] ImFont* face(Font font) const { return faces_[static_cast<std::size_t>(font.face)]; }
  [[nodiscard]] float font_pixels(Font font) const;
  [[nodiscard]] std::vector<std::string_view> wrap(std::string_view text, Font font, float width) const;

  std::unique_ptr<Context> context_;
  ShapeRenderer shapes_;
  Textures textures_;
  std::array<ImFont*, 3> faces_{};
  Theme theme_;
  Transform transform_;
  float design_scale_ = 1;  ///< The scale with no camera.
  float density_ = 1;
  Mouse window_mouse_;  ///< In the window's units.
  float next_pinch_ = 1;
  std::size_t layer_ = 0;
  bool interactive_ = true;
  std::string tooltip_;
  std::vector<DrawnText> drawn_texts_;
};

}  // namespace wg::viz
