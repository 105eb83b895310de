// Saves what the window shows as a picture or an animation, a frame at a time.
#pragma once

#include <optional>

#include "app/slides/film.h"
#include "app/slides/playback.h"
#include "core/explain/headline.h"

namespace wg::app {

/// No call blocks for longer than it takes to read the window's pixels. Destroying it cancels it, and leaves no file.
class Export {
 public:
  /// The name's extension chooses the format. An animation plays `clip` of the navigator's view. Throws SaveError.
  Export(const std::filesystem::path& file, const viz::Navigator& navigator, const Clip& clip = {});

  /// While this holds, call advance() in place of the navigator's own, and keep the view and the selection.
  [[nodiscard]] bool is_capturing() const { return is_capturing_; }
  /// From 0 to 1.
  [[nodiscard]] float progress() const { return playback_ ? playback_->progress() : 1; }

  /// Before the frame is drawn. After the last one, it puts the cursor back.
  void advance(viz::Navigator& navigator);
  /// After Canvas::end_frame(), before the buffers are swapped.
  void capture();

  /// Once the file is saved, its name; or what went wrong.
  [[nodiscard]] std::optional<Headline> outcome();

 private:
  std::string name_;
  Film film_;
  std::optional<Playback> playback_;
  std::uint32_t launch_before_;
  double time_before_;
  bool was_playing_;
  bool is_capturing_ = true;
  bool wants_frame_ = false;
  bool has_all_frames_ = false;
};

}  // namespace wg::app
