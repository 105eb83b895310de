// The user's own ffmpeg makes an MP4, from raw frames in a pipe.
#include <fmt/format.h>

#include <future>

#include "app/slides/encoders.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/programs.h"
#include "core/system/temp_folder.h"

namespace wg::app {
namespace {

[[noreturn]] void fail(const ToolResult& result) {
  throw SaveError(fmt::format("ffmpeg could not make the MP4 (status {}): {}", result.status.code,
                              result.err.substr(0, result.err.find('\n'))));
}

/// Left to itself, an ffmpeg that was built without x264 takes MPEG-4 part 2, which no browser plays.
std::vector<std::string> codec_options(const std::stop_token& stop) {
  const ToolResult listed = run_to_end({.executable = find_ffmpeg(), .arguments = {"-hide_banner", "-encoders"}}, stop);
  if (!listed.succeeded()) fail(listed);
  const auto has = [&](const char* name) { return listed.out.find(fmt::format(" {} ", name)) != std::string::npos; };
  if (has("libx264")) return {"-c:v", "libx264"};
  // Its own bit rate is too low for text.
  if (has("libopenh264")) return {"-c:v", "libopenh264", "-b:v", "8M"};
  throw SaveError(
      "An MP4 needs H.264, and this ffmpeg has neither libx264 nor libopenh264. Install conda-forge's or Debian's "
      "ffmpeg, or make a GIF.");
}

}  // namespace

std::filesystem::path find_ffmpeg() {
  if (const auto ffmpeg = find_program(path_folders(), "ffmpeg")) return *ffmpeg;
  throw SaveError("An MP4 needs ffmpeg, which is not on PATH. Install it, or make a GIF.");
}

void write_mp4(const NextFrame& next, int frames_per_second, OutputFile& file, const std::stop_token& stop) {
  const Image* image = next();
  const TempFolder folder;
  const std::filesystem::path movie = folder.path() / "movie.mp4";
  Pipe pipe;
  // Browsers and slide programs play only 4:2:0, which needs even sides.
  ProcessOptions options{.executable = find_ffmpeg(),
                         .arguments = {"-loglevel",
                                       "error",
                                       "-f",
                                       "rawvideo",
                                       "-pixel_format",
                                       "rgba",
                                       "-video_size",
                                       fmt::format("{}x{}", image->width, image->height),
                                       "-framerate",
                                       std::to_string(frames_per_second),
                                       "-i",
                                       "-",
                                       "-vf",
                                       "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
                                       "-colorspace",
                                       "bt709",
                                       "-color_primaries",
                                       "bt709",
                                       "-color_trc",
                                       "bt709",
                                       "-movflags",
                                       "+faststart"},
                         .stdin_file = pipe.path()};
  std::ranges::copy(codec_options(stop), std::back_inserter(options.arguments));
  options.arguments.push_back(movie);
  std::future<ToolResult> ffmpeg = std::async(std::launch::async, [&] {
    // Writing fails once this has gone too.
    const Descriptor input = std::move(pipe.read_end);
    return run_to_end(options, stop);
  });
  {
    const Descriptor output = std::move(pipe.write_end);
    while (image != nullptr && write_to_pipe(output.get(), std::as_bytes(std::span(image->pixels)))) image = next();
  }
  const ToolResult result = ffmpeg.get();
  if (!result.succeeded() || image != nullptr) fail(result);
  const std::string bytes = read_file(movie);
  file.write(std::as_bytes(std::span(bytes)));
}

}  // namespace wg::app
