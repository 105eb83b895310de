// The small parts that panels are made of.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "viz/render/canvas.h"

namespace wg::viz {

/// Draws a panel's backing, and returns the room inside it.
Rect panel(Canvas& canvas, Rect area);
/// Cuts a title, with a quieter note after it, off the top of `area`.
void heading(Canvas& canvas, Rect& area, std::string_view title, std::string_view note = {});
/// The same in small, for a whole row.
void caption(Canvas& canvas, Rect row, std::string_view title, std::string_view note);
/// Like Canvas::text(), but goes down the scale of sizes before it shortens the text.
float fitted_text(Canvas& canvas, Rect rect, std::string_view text, Font font, Color color, Align align = Align::Left);
/// A label on the left of a row and a value on its right.
void fact(Canvas& canvas, Rect row, std::string_view label, std::string_view value, Font value_font, Color value_color);
/// A fact whose value is underlined, and leads somewhere. Returns whether it was clicked.
[[nodiscard]] bool link_fact(Canvas& canvas, Rect row, std::string_view label, std::string_view value, Font value_font,
                             Color value_color);
void meter(Canvas& canvas, Rect bar, float filled, Color color);
/// A bar that fills with `fraction`, or is striped when that is negative.
void progress_bar(Canvas& canvas, Rect bar, float fraction);
/// A ring around a selected thing.
void selection_ring(Canvas& canvas, Rect around, Color color);
/// A dot where a breakpoint is set, and a ring where one is on offer.
void breakpoint_mark(Canvas& canvas, Rect gutter, bool is_set, bool is_offered);
/// A number in a cell, if there is room to read it.
void cell_label(Canvas& canvas, Rect cell, std::string_view label, Color color);

/// One line in a headline's size, or smaller, or two lines, whichever fits.
void headline_text(Canvas& canvas, Rect rect, const Headline& headline);
/// A dot on a button's corner, which says that something waits behind it.
void waiting_mark(Canvas& canvas, Rect button, Color color);

enum class Swatch { Solid, Hatched, Hollow, Dot, Underline };
/// Cuts a colour's key off the left of `row`.
void legend(Canvas& canvas, Rect& row, Color color, std::string_view label, Swatch swatch = Swatch::Solid);

enum class Look { Normal, Primary, Quiet, Disabled };
[[nodiscard]] float button_width(const Canvas& canvas, std::string_view label);
[[nodiscard]] bool button(Canvas& canvas, Rect rect, std::string_view label, Look look = Look::Normal,
                          std::string_view tip = {});
/// Each cuts a button, and a gap, off one end of a row.
[[nodiscard]] bool button_at_left(Canvas& canvas, Rect& row, std::string_view label, Look look = Look::Normal,
                                  std::string_view tip = {});
[[nodiscard]] bool button_at_right(Canvas& canvas, Rect& row, std::string_view label, Look look = Look::Normal,
                                   std::string_view tip = {});

[[nodiscard]] float choices_width(const Canvas& canvas, std::span<const char* const> labels, Font font = font::kSmall);
/// Buttons side by side, of which one is lit. Returns the one that was clicked, else `current`.
[[nodiscard]] std::size_t choices(Canvas& canvas, Rect rect, std::span<const char* const> labels, std::size_t current,
                                  Font font = font::kSmall);
/// For an enum whose values are in the order of the labels.
template <typename Enum>
void choose(Canvas& canvas, Rect rect, std::span<const char* const> labels, Enum& value) {
  value = static_cast<Enum>(choices(canvas, rect, labels, static_cast<std::size_t>(value)));
}

/// Returns the fraction to which the handle is being dragged.
[[nodiscard]] std::optional<float> slider(Canvas& canvas, Rect rect, float value);

/// Dims the window, and returns the room inside a card on top of it.
Rect begin_dialog(Canvas& canvas, float width, float height);
/// Shows the canvas's tooltip, if it has one. Call it last.
void draw_tooltip(Canvas& canvas);

/// The vertical position of content that is taller than its area.
class Scroll {
 public:
  /// Follows the wheel and the bar, which it draws just right of `area`. Returns the offset.
  float update(Canvas& canvas, Rect area, float content_height);
  void jump_to(float offset) { offset_ = offset; }
  /// Scrolls as little as brings a stretch of the content into an area of this height.
  void reveal(float top, float bottom, float height);
  [[nodiscard]] bool at_end() const { return at_end_; }

  /// Calls `draw(index, rect)` for each row in sight, so that a list costs the same at any length.
  template <typename DrawRow>
  void rows(Canvas& canvas, Rect area, std::size_t count, float row_height, DrawRow draw) {
    const double offset = update(canvas, area, static_cast<float>(count) * row_height);
    const Canvas::Clip clip(canvas, area);
    for (auto index = static_cast<std::size_t>(offset / row_height); index < count; ++index) {
      const auto top = static_cast<float>(static_cast<double>(index) * row_height - offset);
      if (top >= area.h) break;
      draw(index, Rect{area.x, area.y + top, area.w, row_height});
    }
  }

  /// Calls `draw(column)`, which cuts what it uses off the top of the column.
  template <typename Draw>
  void column(Canvas& canvas, Rect area, Draw draw) {
    Rect content = area;
    content.y -= update(canvas, area, column_height_);
    const float top = content.y;
    const Canvas::Clip clip(canvas, area);
    draw(content);
    column_height_ = content.y - top;
  }

 private:
  float offset_ = 0;
  float column_height_ = 0;
  bool at_end_ = true;
};

}  // namespace wg::viz
