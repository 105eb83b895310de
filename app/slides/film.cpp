#include "app/slides/film.h"

#include <fmt/format.h>

#include "app/slides/encoders.h"
#include "core/format/extension.h"
#include "core/system/process.h"

namespace wg::app {
namespace {

constexpr std::size_t kMaxWaitingFrames = 3;
constexpr int kGifFramesPerSecond = 15;
constexpr int kMp4FramesPerSecond = 30;

}  // namespace

FilmFormat film_format(const std::filesystem::path& file) {
  const std::string extension = lower_extension(file);
  if (extension == ".png") return FilmFormat::Png;
  if (extension == ".gif") return FilmFormat::Gif;
  if (extension != ".mp4")
    throw SaveError(fmt::format("Cannot write {}: the name must end in .png, .gif, .mp4 or .html.", file.string()));
  std::ignore = find_ffmpeg();
  return FilmFormat::Mp4;
}

Film::Film(const std::filesystem::path& file, Options options)
    : format_(film_format(file)), options_(options), file_(file) {
  if (options_.frames_per_second == 0)
    options_.frames_per_second = format_ == FilmFormat::Gif ? kGifFramesPerSecond : kMp4FramesPerSecond;
  std::packaged_task<void(const std::stop_token&)> task([this](const std::stop_token& stop) { encode(stop); });
  saved_ = task.get_future();
  worker_ = std::jthread([this, work = std::move(task)](const std::stop_token& stop) mutable {
    work(stop);
    close();
  });
}

bool Film::has_room() const {
  const std::scoped_lock lock(mutex_);
  return frames_.size() < kMaxWaitingFrames;
}

void Film::add(Image frame) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_closed_ || frames_.size() < kMaxWaitingFrames; });
  if (!is_closed_) frames_.push_back(std::move(frame));
  changed_.notify_all();
}

void Film::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

bool Film::is_over() const { return saved_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

std::optional<Image> Film::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [this] { return is_closed_ || !frames_.empty(); });
  if (stop.stop_requested()) throw Cancelled();
  if (frames_.empty()) return std::nullopt;
  Image frame = std::move(frames_.front());
  frames_.pop_front();
  changed_.notify_all();
  return frame;
}

void Film::encode(const std::stop_token& stop) {
  Image current;
  const NextFrame next = [&]() -> const Image* {
    std::optional<Image> frame = take(stop);
    if (!frame && current.width == 0) throw SaveError("There is no frame to save.");
    if (!frame) return nullptr;
    if (current.width == 0) {
      current.width = std::min(frame->width, options_.max_width);
      current.height = std::max(1, frame->height * current.width / frame->width);
    }
    current = resized(std::move(*frame), current.width, current.height);
    return &current;
  };
  switch (format_) {
    case FilmFormat::Png:
      file_.write(std::as_bytes(std::span(std::string_view(png_of(*next())))));
      break;
    case FilmFormat::Gif:
      write_gif(next, frames_per_second(), file_);
      break;
    case FilmFormat::Mp4:
      write_mp4(next, frames_per_second(), file_, stop);
      break;
  }
  file_.commit();
}

}  // namespace wg::app
