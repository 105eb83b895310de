// A picture or an animation on its way to a file. Frames are encoded on a thread of their own.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

#include "app/slides/image.h"

namespace wg::app {

enum class FilmFormat { Png, Gif, Mp4 };

/// By the name's extension. Throws SaveError for any other, and for an MP4 with no ffmpeg on PATH.
[[nodiscard]] FilmFormat film_format(const std::filesystem::path& file);

class Film {
 public:
  struct Options {
    /// 0 for the format's own. At most kMaxFramesPerSecond.
    int frames_per_second = 0;
    /// Wider frames are scaled down.
    int max_width = INT32_MAX;
  };

  /// Browsers slow a faster GIF down.
  static constexpr int kMaxFramesPerSecond = 50;

  /// Throws SaveError. A film that is destroyed before it is saved leaves no file, and harms none.
  Film(const std::filesystem::path& file, Options options);

  [[nodiscard]] FilmFormat format() const { return format_; }
  [[nodiscard]] int frames_per_second() const { return options_.frames_per_second; }

  [[nodiscard]] bool has_room() const;
  /// Blocks unless there is room. All frames take the size of the first, and a PNG is the first alone.
  void add(Image frame);
  /// There must be a frame by now.
  void close();
  /// Whether wait() would return at once. A failure can make that so before close().
  [[nodiscard]] bool is_over() const;
  /// Blocks until the file is saved. Throws std::runtime_error if it could not be.
  void wait() { saved_.get(); }

 private:
  void encode(const std::stop_token& stop);
  [[nodiscard]] std::optional<Image> take(const std::stop_token& stop);

  FilmFormat format_;
  Options options_;
  OutputFile file_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Image> frames_;
  bool is_closed_ = false;
  std::shared_future<void> saved_;
  std::jthread worker_;
};

}  // namespace wg::app
