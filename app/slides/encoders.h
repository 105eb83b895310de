// Turns frames of one size into the bytes of an animation.
#pragma once

#include <functional>
#include <stop_token>

#include "app/slides/image.h"

namespace wg::app {

/// Blocks until there is another frame, which lasts until the next call. Null after the last.
using NextFrame = std::function<const Image*()>;

/// Both need at least one frame, leave the commit to their caller, and throw SaveError.
void write_gif(const NextFrame& next, int frames_per_second, OutputFile& file);
/// Also throws Cancelled.
void write_mp4(const NextFrame& next, int frames_per_second, OutputFile& file, const std::stop_token& stop);

/// Throws SaveError if it is not on PATH.
[[nodiscard]] std::filesystem::path find_ffmpeg();

}  // namespace wg::app
