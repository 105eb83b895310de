#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kSwatch = 16;
constexpr float kHandle = 22;
constexpr float kTooltipWidth = 620;
constexpr float kWheelRows = 3;

}  // namespace

Rect panel(Canvas& canvas, Rect area) {
  canvas.fill(area, canvas.theme().panel, size::kPanelRadius);
  return area.inset(size::kPad, size::kGap);
}

void heading(Canvas& canvas, Rect& area, std::string_view title, std::string_view note) {
  Rect row = area.cut_top(size::kHeading);
  constexpr float kSpace = size::kGap + size::kLine;
  const bool has_room =
      canvas.text_width(title, font::kTitle) + kSpace + canvas.text_width(note, font::kSmall) <= row.w;
  row.cut_left(canvas.text(row, title, has_room ? font::kTitle : font::kSmallBold, canvas.theme().text) + kSpace);
  row.y += size::kHair;
  fitted_text(canvas, row, note, font::kSmall, canvas.theme().muted);
}

void caption(Canvas& canvas, Rect row, std::string_view title, std::string_view note) {
  row.cut_left(canvas.text(row, title, font::kSmallBold, canvas.theme().text) + size::kGap);
  fitted_text(canvas, row, note, font::kSmall, canvas.theme().muted);
}

float fitted_text(Canvas& canvas, Rect rect, std::string_view text, Font font, Color color, Align align) {
  for (const Font smaller : {font::kLarge, font::kTitle, font::kBody, font::kSmall}) {
    if (smaller.size < font.size && canvas.text_width(text, font) > rect.w) font.size = smaller.size;
  }
  return canvas.text(rect, text, font, color, align);
}

void fact(Canvas& canvas, Rect row, std::string_view label, std::string_view value, Font value_font,
          Color value_color) {
  row.cut_left(canvas.text(row, label, font::kSmall, canvas.theme().muted) + size::kGap);
  if (canvas.text_width(value, value_font) > row.w) {
    value_font.size = font::kSmall.size;
    if (canvas.pointer(row).hovered) canvas.set_tooltip(std::string(value));
  }
  canvas.text(row, value, value_font, value_color, Align::Right);
}

bool link_fact(Canvas& canvas, Rect row, std::string_view label, std::string_view value, Font value_font,
               Color value_color) {
  fact(canvas, row, label, value, value_font, value_color);
  const float width =
      std::min(canvas.text_width(value, value_font), row.w - canvas.text_width(label, font::kSmall) - size::kGap);
  const Pointer pointer = canvas.pointer(row);
  canvas.fill({row.right() - width, row.center().y + value_font.size / 2 + 1, width, size::kHair},
              value_color.faded(pointer.hovered ? 1 : 0.45F));
  return pointer.clicked;
}

void meter(Canvas& canvas, Rect bar, float filled, Color color) {
  canvas.fill(bar, canvas.theme().raised, bar.h / 2);
  if (filled > 0) canvas.fill(bar.cut_left(std::max(bar.h, bar.w * filled)), color, bar.h / 2);
}

void progress_bar(Canvas& canvas, Rect bar, float fraction) {
  if (fraction >= 0) {
    meter(canvas, bar, std::min(fraction, 1.0F), canvas.theme().accent);
  } else {
    canvas.hatch(bar, canvas.theme().accent, bar.h / 2);
  }
}

void selection_ring(Canvas& canvas, Rect around, Color color) {
  canvas.outline(around.inset(-size::kHair), canvas.theme().background, size::kCellRadius, size::kHair);
  canvas.outline(around.inset(-size::kHair - size::kLine), color, size::kTight, size::kLine);
}

void breakpoint_mark(Canvas& canvas, Rect gutter, bool is_set, bool is_offered) {
  if (is_set || is_offered)
    canvas.outline(gutter.centered(kSwatch, kSwatch), canvas.theme().error, kSwatch / 2, is_set ? kSwatch : 2);
  if (canvas.pointer(gutter).hovered) canvas.set_tooltip("Break at this kernel's launches (F9)");
}

void cell_label(Canvas& canvas, Rect cell, std::string_view label, Color color) {
  for (const Font font : {font::kSmall, font::kTiny}) {
    // Sized for two digits at least, so that a row of numbered cells comes out alike.
    const float width = std::max(canvas.text_width(label, font), canvas.text_width("00", font));
    if (cell.h < font.size || width > cell.w - (font.size > font::kTiny.size ? size::kTight : 0)) continue;
    canvas.text(cell, label, font, color, Align::Center);
    return;
  }
}

void headline_text(Canvas& canvas, Rect rect, const Headline& headline) {
  const Color color = headline.tone == Tone::Neutral || headline.tone == Tone::Good ? canvas.theme().text
                                                                                    : canvas.theme().of(headline.tone);
  if (canvas.text_width(headline.text, font::kTitle) <= rect.w) {
    fitted_text(canvas, rect, headline.text, font::kHeadline, color);
    return;
  }
  const Font font =
      canvas.paragraph_height(headline.text, font::kTitle, rect.w) <= rect.h ? font::kTitle : font::kSmallBold;
  rect = rect.centered(rect.w, canvas.paragraph_height(headline.text, font, rect.w));
  canvas.paragraph(rect, headline.text, font, color);
}

void waiting_mark(Canvas& canvas, Rect button, Color color) {
  const Rect dot{button.right() - kSwatch + size::kLine, button.y - size::kLine, kSwatch, kSwatch};
  canvas.fill(dot.inset(-size::kLine), canvas.theme().panel, kSwatch);
  canvas.fill(dot, color, kSwatch);
}

void legend(Canvas& canvas, Rect& row, Color color, std::string_view label, Swatch swatch) {
  if (row.w < kSwatch) return;
  const Rect key = row.cut_left(kSwatch).centered(kSwatch, kSwatch);
  if (swatch == Swatch::Solid) canvas.fill(key, color, size::kCellRadius);
  if (swatch == Swatch::Hatched) canvas.hatch(key, color, size::kCellRadius);
  if (swatch == Swatch::Hollow) canvas.outline(key, color, size::kCellRadius, size::kHair);
  if (swatch == Swatch::Dot) canvas.fill(key.centered(size::kRadius, size::kRadius), color, size::kRadius);
  if (swatch == Swatch::Underline) canvas.fill(Rect{key}.cut_bottom(size::kLine), color);
  row.cut_left(size::kRadius);
  row.cut_left(canvas.text(row, label, font::kSmall, canvas.theme().muted) + size::kPad);
}

float button_width(const Canvas& canvas, std::string_view label) {
  return std::max(size::kControl, canvas.text_width(label, font::kBody) + 2 * (size::kPad - size::kLine));
}

bool button(Canvas& canvas, Rect rect, std::string_view label, Look look, std::string_view tip) {
  const Theme& theme = canvas.theme();
  const Pointer pointer = look == Look::Disabled ? Pointer{} : canvas.pointer(rect);
  Color back = look == Look::Primary ? theme.accent : theme.raised;
  Color ink = look == Look::Primary ? theme.on_color : theme.text;
  if (look == Look::Quiet || look == Look::Disabled) {
    back = back.faded(look == Look::Quiet && !pointer.hovered ? 0 : 0.45F);
    ink = look == Look::Quiet ? theme.muted : theme.faint;
  } else if (pointer.hovered) {
    back = back.toward(theme.selection, 0.14F);
  }
  canvas.fill(rect, back, size::kRadius);
  canvas.text(rect, label, font::kBody, ink, Align::Center);
  if (pointer.hovered && !tip.empty()) canvas.set_tooltip(std::string(tip));
  return pointer.clicked;
}

bool button_at_left(Canvas& canvas, Rect& row, std::string_view label, Look look, std::string_view tip) {
  const Rect rect = row.cut_left(button_width(canvas, label));
  row.cut_left(size::kGap);
  return button(canvas, rect, label, look, tip);
}

bool button_at_right(Canvas& canvas, Rect& row, std::string_view label, Look look, std::string_view tip) {
  const Rect rect = row.cut_right(button_width(canvas, label));
  row.cut_right(size::kGap);
  return button(canvas, rect, label, look, tip);
}

float choices_width(const Canvas& canvas, std::span<const char* const> labels, Font font) {
  float width = 0;
  for (const char* label : labels) width += canvas.text_width(label, font) + font.size;
  return width;
}

std::size_t choices(Canvas& canvas, Rect rect, std::span<const char* const> labels, std::size_t current, Font font) {
  const Theme& theme = canvas.theme();
  canvas.fill(rect, theme.raised.faded(0.5F), size::kRadius);
  std::size_t chosen = current;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Rect one = rect.cut_left(choices_width(canvas, labels.subspan(i, 1), font));
    const Pointer pointer = canvas.pointer(one);
    if (i == current || pointer.hovered) canvas.fill(one, i == current ? theme.accent : theme.raised, size::kRadius);
    canvas.text(one, labels[i], font, i == current ? theme.on_color : theme.muted, Align::Center);
    if (pointer.clicked) chosen = i;
  }
  return chosen;
}

std::optional<float> slider(Canvas& canvas, Rect rect, float value) {
  const Rect track = rect.centered(rect.w - kHandle, size::kMeter);
  meter(canvas, track, value, canvas.theme().finished);
  canvas.fill(track.span(value, value).centered(kHandle, kHandle), canvas.theme().text, kHandle / 2);
  const Pointer pointer = canvas.pointer(rect);
  if (!pointer.dragging) return std::nullopt;
  return fraction(pointer.position.x - track.x, track.w);
}

Rect begin_dialog(Canvas& canvas, float width, float height) {
  canvas.begin_layer();
  canvas.set_interactive(true);
  canvas.fill(canvas.bounds(), canvas.theme().background.faded(0.8F));
  const Rect card = canvas.bounds().centered(width, height);
  const Rect inside = panel(canvas, card);
  canvas.outline(card, canvas.theme().raised, size::kPanelRadius, size::kHair);
  return inside.inset(size::kGap);
}

void draw_tooltip(Canvas& canvas) {
  const std::string& text = canvas.tooltip();
  if (text.empty()) return;
  canvas.begin_layer();
  const Rect window = canvas.bounds().inset(size::kGap);
  const Point mouse = canvas.pointer(window).position;
  const float width = std::min(kTooltipWidth, canvas.text_width(text, font::kSmall) + size::kLine);
  Rect box{mouse.x + size::kPad, mouse.y + size::kTextRow, width + 2 * size::kGap,
           canvas.paragraph_height(text, font::kSmall, width) + 2 * size::kTight};
  box.x = std::min(box.x, window.right() - box.w);
  if (box.bottom() > window.bottom()) box.y = mouse.y - size::kPad - box.h;
  canvas.fill(box, canvas.theme().background, size::kRadius);
  canvas.outline(box, canvas.theme().faint, size::kRadius, size::kHair);
  Rect inside = box.inset(size::kGap, size::kTight);
  canvas.paragraph(inside, text, font::kSmall, canvas.theme().text);
}

float Scroll::update(Canvas& canvas, Rect area, float content_height) {
  const float range = std::max(0.0F, content_height - area.h);
  offset_ -= canvas.pointer(area).wheel * kWheelRows * size::kTextRow;
  if (canvas.pointer(area).dragging) offset_ -= canvas.mouse().swipe;
  const Rect lane{area.right(), area.y, size::kPad, area.h};
  const float thumb = std::max(size::kTextRow, area.h * fraction(area.h, content_height));
  if (const Pointer pointer = canvas.pointer(lane); pointer.dragging) {
    offset_ = range * fraction(pointer.position.y - area.y - thumb / 2, area.h - thumb);
  }
  offset_ = std::clamp(offset_, 0.0F, range);
  at_end_ = offset_ >= range;
  if (range >= 1) {
    const Rect bar{lane.center().x - size::kLine, area.y + (area.h - thumb) * offset_ / range, 2 * size::kLine, thumb};
    canvas.fill(bar, canvas.theme().faint.faded(0.6F), size::kLine);
  }
  return offset_;
}

void Scroll::reveal(float top, float bottom, float height) {
  offset_ = std::min(top, std::max(offset_, bottom - height));
}

}  // namespace wg::viz
