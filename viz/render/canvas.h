// The surface that panels draw on and read the mouse from, in design units. It owns the ImGui and ImPlot contexts.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/render/shape_renderer.h"
#include "viz/render/theme.h"

struct ImFont;
struct ImGuiIO;

namespace wg::viz {

enum class Align { Left, Center, Right };

/// The mouse, as one rectangle sees it.
struct Pointer {
  Point position;
  bool hovered = false;
  bool clicked = false;
  bool double_clicked = false;
  bool dragging = false;  ///< The button went down inside and is still held.
  float wheel = 0;
};

/// A piece of text of the last frame: what the window shows, in a form that a program can read.
struct DrawnText {
  std::string text;
  Rect bounds;
  std::size_t layer = 0;
  bool shortened = false;
};

class Canvas {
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
  [[nodiscard]] Rect bounds() const { return bounds_; }
  /// The design units in one of the window's units, in which ImGui and the mouse work.
  [[nodiscard]] float window_unit() const { return 1 / scale_; }
  /// The design units in one pixel. A dense screen has several to each of the window's units.
  [[nodiscard]] float pixel() const { return window_unit() / density_; }
  /// In the window's units, with its edges on pixels.
  [[nodiscard]] Rect to_window(Rect rect) const;

  void fill(Rect rect, Color color, float radius = 0) { box(rect, color, radius, 0, 0); }
  void outline(Rect rect, Color color, float radius, float width) { box(rect, color, radius, width, 0); }
  /// Stripes, so that colour is not the only cue.
  void hatch(Rect rect, Color color, float radius = 0);
  /// `pulse` is where along the curve, from 0 to 1, a bright dash has got to.
  void curve(Point from, Point to, Color color, float width, std::optional<float> pulse = std::nullopt);

  /// A curve that leaves and arrives sideways. Like arrow_head(), it lies over the layer's shapes.
  void bridge(Point from, Point to, Color color, float width);
  /// Points down at `tip`.
  void arrow_head(Point tip, Color color, float length);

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

  /// Makes all text and drawing `factor` times as large while it lives.
  class Zoom {
   public:
    /// `area` is in the units from before, and area() is the same place in the new ones.
    Zoom(Canvas& canvas, Rect area, float factor);
    Zoom(const Zoom&) = delete;
    Zoom& operator=(const Zoom&) = delete;
    ~Zoom();

    [[nodiscard]] Rect area() const { return area_; }

   private:
    Canvas& canvas_;
    Rect area_;
    float factor_;
    float outer_scale_;
    Rect outer_bounds_;
    Rect outer_clip_;
    std::size_t first_text_;
  };

  [[nodiscard]] Pointer pointer(Rect rect) const;
  /// While false, pointer() reports nothing: for what lies under a dialog.
  void set_interactive(bool interactive) { interactive_ = interactive; }
  void set_tooltip(std::string text) { tooltip_ = std::move(text); }
  [[nodiscard]] const std::string& tooltip() const { return tooltip_; }

  /// Makes ImGui's own widgets use a font, until ImGui::PopFont().
  void push_font(Font font) const;

  [[nodiscard]] const std::vector<DrawnText>& drawn_texts() const { return drawn_texts_; }
  [[nodiscard]] std::size_t shape_count() const { return shapes_.shape_count(); }

 private:
  class Contexts;

  void set_clip(Rect area);
  void box(Rect rect, Color color, float radius, float outline_width, float hatch_pitch);
  [[nodiscard]] ImFont* face(Font font) const { return faces_[static_cast<std::size_t>(font.face)]; }
  [[nodiscard]] float font_pixels(Font font) const;
  [[nodiscard]] std::vector<std::string_view> wrap(std::string_view text, Font font, float width) const;

  std::unique_ptr<Contexts> contexts_;
  ShapeRenderer shapes_;
  std::array<ImFont*, 3> faces_{};
  Theme theme_;
  float scale_ = 1;
  float density_ = 1;
  Rect bounds_;
  Rect clip_;
  // These are kept at hand because a frame has tens of thousands of boxes, and most of them ask about the mouse.
  Rect window_clip_;
  const ImGuiIO* io_ = nullptr;
  bool has_mouse_ = false;
  std::size_t layer_ = 0;
  bool interactive_ = true;
  std::string tooltip_;
  std::vector<DrawnText> drawn_texts_;
};

}  // namespace wg::viz
