#include "app/gui/teaching/presenter.h"

namespace wg {
namespace {

constexpr double kNewsSeconds = 2.5;
constexpr double kProblemSeconds = 8;

}  // namespace

void Presenter::note_opened(const std::filesystem::path& file) {
  // Another window may have changed the file meanwhile.
  Settings stored = file_.empty() ? settings_ : read_settings(file_);
  stored.note_opened(file);
  settings_.recent = stored.recent;
  write_settings(stored, file_);
}

void Presenter::announce(Headline news) {
  seconds_left_ = news.tone == Tone::Error ? kProblemSeconds : kNewsSeconds;
  news_ = std::move(news);
}

void Presenter::apply(Tool tool) {
  const Settings before = settings_;
  if (tool == Tool::FullScreen) wants_full_screen_ = !wants_full_screen_;
  if (tool == Tool::Large) settings_.is_large = !settings_.is_large;
  if (tool == Tool::Light) settings_.is_light = !settings_.is_light;
  if (tool == Tool::Calm) {
    settings_.is_calm = !settings_.is_calm;
    announce({settings_.is_calm ? "Reduced motion" : "Full motion"});
  }
  if (settings_ == before || file_.empty()) return;
  settings_.recent = read_settings(file_).recent;
  write_settings(settings_, file_);
}

void Presenter::begin_frame(Canvas& canvas, double seconds) {
  seconds_left_ -= seconds;
  canvas.set_theme(settings_.is_light ? Theme::light() : Theme{});
}

void Presenter::draw_announcement(Canvas& canvas) const {
  if (!is_announcing()) return;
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

}  // namespace wg
