#include "viz/player/announcement.h"

#include <algorithm>
#include <utility>

namespace wg::viz {
namespace {

constexpr double kNewsSeconds = 2.5;
constexpr double kProblemSeconds = 8;

}  // namespace

void Announcement::show(Headline news) {
  seconds_left_ = news.tone == Tone::Error ? kProblemSeconds : kNewsSeconds;
  news_ = std::move(news);
}

void Announcement::draw(Canvas& canvas) const {
  if (!is_shown()) return;
  const Theme& theme = canvas.theme();
  canvas.begin_layer();
  Rect window = canvas.bounds().inset(2 * size::kControl);
  const float width = std::min(window.w, canvas.text_width(news_.text, font::kLarge) + size::kGap);
  const float height = std::min(window.h / 2, canvas.paragraph_height(news_.text, font::kLarge, width));
  Rect words = window.cut_bottom(height).centered(width, height);
  canvas.fill(words.inset(-size::kPad), theme.background, size::kPanelRadius);
  canvas.outline(words.inset(-size::kPad), theme.of(news_.tone), size::kPanelRadius, size::kLine);
  const Canvas::Clip clip(canvas, words);
  canvas.paragraph(words, news_.text, font::kLarge, theme.text, Align::Center);
}

}  // namespace wg::viz
