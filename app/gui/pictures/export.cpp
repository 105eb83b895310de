#include "app/gui/pictures/export.h"

#include <imgui.h>

#include "app/gui/offscreen/offscreen.h"

namespace wg::app {
namespace {

int max_width_of(FilmFormat format) {
  return format == FilmFormat::Gif ? kGifWidth : format == FilmFormat::Mp4 ? kSlideWidth : INT32_MAX;
}

}  // namespace

Export::Export(const std::filesystem::path& file, const viz::Navigator& navigator, const Clip& clip)
    : name_(file),
      film_(file, {.max_width = max_width_of(film_format(file))}),
      launch_before_(navigator.selection().launch),
      time_before_(navigator.time()),
      was_playing_(navigator.playing()) {
  if (film_.format() != FilmFormat::Png) playback_.emplace(navigator, clip, film_.frames_per_second());
}

void Export::advance(viz::Navigator& navigator) {
  if (!is_capturing_ || wants_frame_) return;
  is_capturing_ = !has_all_frames_ && !film_.is_over();
  wants_frame_ = is_capturing_ && film_.has_room();
  if (!playback_) return;
  if (wants_frame_) playback_->step(navigator);
  if (is_capturing_) return;
  if (navigator.selection().launch != launch_before_) navigator.apply(viz::action::SelectLaunch{launch_before_});
  navigator.apply(viz::action::Seek{time_before_});
  if (navigator.playing() != was_playing_) navigator.apply(viz::action::TogglePlay{});
}

void Export::capture() {
  const ImGuiIO& io = ImGui::GetIO();
  const auto width = static_cast<int>(io.DisplaySize.x * io.DisplayFramebufferScale.x);
  const auto height = static_cast<int>(io.DisplaySize.y * io.DisplayFramebufferScale.y);
  // A window that is put away has no pixels.
  if (width <= 0 || height <= 0 || !std::exchange(wants_frame_, false)) return;
  film_.add(read_pixels(width, height));
  has_all_frames_ = !playback_ || playback_->is_over();
  if (has_all_frames_) film_.close();
}

std::optional<Headline> Export::outcome() {
  if (is_capturing_ || !film_.is_over()) return std::nullopt;
  try {
    film_.wait();
    return Headline{"Saved " + name_, Tone::Good};
  } catch (const std::runtime_error& error) {
    return Headline{error.what(), Tone::Error};
  }
}

}  // namespace wg::app
