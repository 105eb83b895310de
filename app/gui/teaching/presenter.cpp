#include "app/gui/teaching/presenter.h"

namespace wg::app {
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

void Presenter::apply(viz::Tool tool) {
  const Settings before = settings_;
  if (tool == viz::Tool::FullScreen) wants_full_screen_ = !wants_full_screen_;
  if (tool == viz::Tool::Large) settings_.is_large = !settings_.is_large;
  if (tool == viz::Tool::Light) settings_.is_light = !settings_.is_light;
  if (tool == viz::Tool::Calm) {
    settings_.is_calm = !settings_.is_calm;
    announce({settings_.is_calm ? "Reduced motion" : "Full motion"});
  }
  if (settings_ == before || file_.empty()) return;
  settings_.recent = read_settings(file_).recent;
  write_settings(settings_, file_);
}

void Presenter::begin_frame(viz::Canvas& canvas, double seconds) {
  seconds_left_ -= seconds;
  canvas.set_theme(settings_.is_light ? viz::Theme::light() : viz::Theme{});
}

void Presenter::draw_announcement(viz::Canvas& canvas) const {
  if (!is_announcing()) return;
  const viz::Theme& theme = canvas.theme();
  canvas.begin_layer();
  viz::Rect window = canvas.bounds().inset(2 * viz::size::kControl);
  const float width = std::min(window.w, canvas.text_width(news_.text, viz::font::kLarge) + viz::size::kGap);
  const float height = std::min(window.h / 2, canvas.paragraph_height(news_.text, viz::font::kLarge, width));
  viz::Rect words = window.cut_bottom(height).centered(width, height);
  canvas.fill(words.inset(-viz::size::kPad), theme.background, viz::size::kPanelRadius);
  canvas.outline(words.inset(-viz::size::kPad), theme.of(news_.tone), viz::size::kPanelRadius, viz::size::kLine);
  const viz::Canvas::Clip clip(canvas, words);
  canvas.paragraph(words, news_.text, viz::font::kLarge, theme.text, viz::Align::Center);
}

}  // namespace wg::app
