// Animations: from frames, from `render`, and from a window's frames.
#include <gif_lib.h>
#include <gmock/gmock.h>

#include "app/gui/offscreen/offscreen.h"
#include "app/gui/pictures/export.h"
#include "core/file/recording_reader.h"
#include "core/system/process.h"
#include "core/system/programs.h"
#include "tests/file/sample_run.h"
#include "tests/needed_tool.h"
#include "viz/views/viewer.h"

namespace wg::test {
namespace {

using namespace app;
using namespace viz;

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kRecording = WG_SOURCE_DIR "/assets/recordings/transpose.wgr";

/// As a player shows it.
struct Gif {
  explicit Gif(const fs::path& file) {
    const auto close = [](GifFileType* gif) { DGifCloseFile(gif, nullptr); };
    const std::unique_ptr<GifFileType, decltype(close)> gif(DGifOpenFileName(file.c_str(), nullptr));
    if (!gif || DGifSlurp(gif.get()) != GIF_OK) throw std::runtime_error("not a GIF");
    Image screen{gif->SWidth, gif->SHeight, std::vector<Color>(static_cast<std::size_t>(gif->SWidth) * gif->SHeight)};
    for (int i = 0; i < gif->ImageCount; ++i) {
      GraphicsControlBlock control{};
      DGifSavedExtensionToGCB(gif.get(), i, &control);
      const GifImageDesc& patch = gif->SavedImages[i].ImageDesc;
      for (int at = 0; at < patch.Width * patch.Height; ++at) {
        const int entry = gif->SavedImages[i].RasterBits[at];
        if (entry == control.TransparentColor) continue;
        const GifColorType color = patch.ColorMap->Colors[entry];
        screen.pixels[(patch.Top + at / patch.Width) * screen.width + patch.Left + at % patch.Width] = {
            color.Red, color.Green, color.Blue};
      }
      frames.push_back(screen);
      ticks.push_back(control.DelayTime);
    }
  }

  std::vector<Image> frames;
  std::vector<int> ticks;
};

class Slides : public InFolder {
 protected:
  ToolResult render(std::vector<std::string> words, const char* recording = kRecording) {
    words.insert(words.begin(), {"render", recording, "--size", "480x320"});
    return run_to_end({.executable = WG_PROGRAM,
                       .arguments = std::move(words),
                       .working_folder = path(""),
                       .environment = {{"PATH", path("bin")}, {"DISPLAY", ""}}});
  }

  void install_ffmpeg(const std::string& script, const std::string& encoders = "mpeg4 libx264") {
    const std::string head = "#!/bin/sh\nPATH=/usr/bin:/bin\n[ $2 = -encoders ] && exec printf ' V..... %s  Video\\n' ";
    fs::permissions(put("bin/ffmpeg", head + encoders + "\n" + script), fs::perms::owner_all);
  }
};

TEST_F(Slides, AGifKeepsFlatColoursComesCloseToOthersAndMergesEqualFrames) {
  const Image flat{64, 64, std::vector<Color>(4096, Color::hex(0x131418))};
  Image shaded = flat;
  for (int at = 2048; at < 4096; ++at) shaded.pixels[at] = Color::hex((at % 64 * 4) << 16 | (at / 64 * 4) << 8);
  Film film(path("a.gif"), {});
  for (const Image& frame : {flat, flat, shaded, flat}) film.add(frame);
  film.close();
  film.wait();
  const Gif gif(path("a.gif"));
  ASSERT_THAT(gif.ticks, ElementsAre(13, 7, 6));
  EXPECT_TRUE(gif.frames[0].pixels == flat.pixels && gif.frames[2].pixels == flat.pixels);
  for (int at = 0; at < 4096; ++at) {
    const Color got = gif.frames[1].pixels[at];
    const Color wanted = shaded.pixels[at];
    ASSERT_LT(std::hypot(got.r - wanted.r, got.g - wanted.g, got.b - wanted.b), 25) << at;
  }
}

TEST_F(Slides, AFilmThatIsGivenUpHarmsNoFile) {
  put("old.gif", "old");
  for (const char* name : {"old.gif", "new.gif"}) Film(path(name), {}).add({1, 1, {Color()}});
  EXPECT_THAT(names_in(), ElementsAre("old.gif"));
  EXPECT_EQ(read_file(path("old.gif")), "old");
}

TEST(Resizing, TakesTheMeanOfEachPixelsArea) {
  const Image stripes{3, 2, {{0, 0, 0}, {90, 0, 0}, {240, 0, 0}, {0, 60, 0}, {90, 60, 0}, {240, 60, 0}}};
  EXPECT_THAT(resized(stripes, 2, 1).pixels, ElementsAre(Color{30, 30, 0}, Color{190, 30, 0}));
}

TEST_F(Slides, RenderPlaysARangeOfEachViewInTurn) {
  const ToolResult result = render(
      {"--view", "gpu,block,sizing", "--from", "40", "--to", "90", "--seconds", "1", "--fps", "4", "-o", "a.gif"});
  ASSERT_EQ(result.status.code, 0) << result.err;
  const Gif gif(path("a.gif"));
  EXPECT_EQ(gif.frames[0].width, 480);
  EXPECT_THAT(gif.ticks, ElementsAre(25, 25, 25, 25, 25, 25, 25, 25, 100));
  for (const char* at : {"10", "90"}) ASSERT_EQ(render({"--at", at, "-o", std::string(at) + ".png"}).status.code, 0);
  EXPECT_FALSE(read_file(path("10.png")) == read_file(path("90.png")));
}

TEST_F(Slides, RenderZoomsIntoTheMapAndPlaysItAcrossLaunches) {
  const auto film = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--view", "map", "--seconds", "2", "--fps", "4", "-o", "a.gif"});
    const ToolResult result = render(std::move(words), WG_SOURCE_DIR "/assets/lessons/recordings/heat.wgr");
    EXPECT_EQ(result.status.code, 1) << "launch 5 has a race";
    return Gif(path("a.gif")).frames;
  };
  const std::vector<Image> time = film({"--launch", "6"});
  const std::vector<Image> zoom = film({"--launch", "6", "--zoom", "thread"});
  EXPECT_EQ(time.size(), 8U);
  EXPECT_GE(zoom.size(), 6U);
  EXPECT_TRUE(zoom.front().pixels == time.front().pixels);
  EXPECT_FALSE(zoom.back().pixels == time.back().pixels);
}

TEST_F(Slides, RenderRefusesWhatTheFormatCannotDo) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"-o", "a.jpg"}, ".png, .gif, .mp4 or .html"},
      {{"-o", "a.html"}, "--size is for pictures"},
      {{"-o", "a.png", "--no-data"}, "--no-data needs an .html"},
      {{"-o", "a.mp4"}, "ffmpeg, which is not on PATH"},
      {{"-o", "a.png", "--to", "5"}, "--to needs a .gif"},
      {{"-o", "a.png", "--view", "gpu,block"}, "Several views"},
      {{"-o", "a.gif", "--view", "gpu,"}, "--view needs"},
      {{"-o", "a.gif", "--at", "5"}, "--at needs a .png"},
      {{"-o", "a.gif", "--from", "50", "--to", "50"}, "less than --to"},
      {{"-o", "a.gif", "--from", "nan"}, "from 0 to 100"},
      {{"-o", "a.gif", "--seconds", "0"}, "above 0"},
      {{"-o", "a.gif", "--fps", "51"}, "--fps"}};
  for (const auto& [words, cause] : cases) {
    const ToolResult result = render(words);
    EXPECT_EQ(result.status.code, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_THAT(names_in(), IsEmpty());
}

TEST_F(Slides, FfmpegGetsEveryFrameAndItsFailureIsPassedOn) {
  install_ffmpeg("for last; do :; done; wc -c > $last");
  ASSERT_EQ(render({"--seconds", "0.1", "-o", "a.mp4"}).status.code, 0);
  EXPECT_EQ(read_file(path("a.mp4")), std::to_string(3 * 480 * 320 * 4) + "\n");
  install_ffmpeg("echo 'Unknown encoder' >&2; exit 8");
  const ToolResult result = render({"-o", "b.mp4"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_THAT(result.err, HasSubstr("(status 8): Unknown encoder"));
  EXPECT_FALSE(fs::exists(path("b.mp4")));
}

TEST_F(Slides, AnMp4IsH264OrIsRefused) {
  const std::string tell = "for last; do :; done; cat > /dev/null; echo \"$*\" > $last";
  install_ffmpeg(tell, "mpeg4 h264_nvenc libopenh264");
  ASSERT_EQ(render({"--seconds", "0.1", "-o", "a.MP4"}).status.code, 0);
  EXPECT_THAT(read_file(path("a.MP4")), HasSubstr("-c:v libopenh264"));
  install_ffmpeg(tell, "mpeg4 libx264rgb");
  EXPECT_THAT(render({"--seconds", "0.1", "-o", "b.mp4"}).err, HasSubstr("needs H.264"));
  EXPECT_FALSE(fs::exists(path("b.mp4")));
}

TEST_F(Slides, ARealFfmpegMakesWhatBrowsersPlayFromOddSides) {
  const auto ffprobe = find_program(path_folders(), "ffprobe");
  WG_NEED_TOOL("ffmpeg", ffprobe.has_value());
  Film film(path("a.mp4"), {});
  film.add({321, 201, std::vector<Color>(321 * 201, Color::hex(0x56B4E9))});
  film.close();
  film.wait();
  const ToolResult facts = run_to_end(
      {.executable = *ffprobe,
       .arguments = {"-show_entries", "stream=codec_name,width,height,pix_fmt", "-of", "csv=p=0", path("a.mp4")}});
  EXPECT_EQ(facts.out, "h264,322,202,yuv420p\n");
}

TEST_F(Slides, AWindowExportsItsFramesAndGetsItsCursorBack) {
  Recording recording;
  read_recording(kRecording, [&](Event event) { recording.apply(std::move(event)); });
  const Offscreen offscreen(1600, 900);
  Canvas canvas(data_folder() / "fonts");
  Viewer viewer(recording, false);
  Navigator& navigator = viewer.navigator();
  navigator.apply(action::Show{View::Gpu});
  navigator.apply(action::Seek{1000});
  for (const char* name : {"a.gif", "a.png"}) {
    Export job(path(name), navigator, {.from = 0.5, .seconds = 0.2});
    std::optional<Headline> outcome;
    while (!(outcome = job.outcome())) {
      job.advance(navigator);
      offscreen.prepare_frame(1);
      canvas.begin_frame();
      viewer.draw(canvas, false);
      canvas.end_frame();
      job.capture();
    }
    EXPECT_EQ(outcome->text, "Saved " + path(name).string());
    EXPECT_EQ(navigator.time(), 1000);
    EXPECT_FALSE(navigator.playing());
  }
  const Gif gif(path("a.gif"));
  EXPECT_THAT(gif.ticks, ElementsAre(6, 7, 7));
  EXPECT_EQ(gif.frames[0].height, 720);
  write_png(offscreen.read(), path("screen.png"));
  EXPECT_TRUE(read_file(path("a.png")) == read_file(path("screen.png")));
}

}  // namespace
}  // namespace wg::test
