// The real program's window under X11.
#include <fstream>

#include "core/system/files.h"
#include "tests/ui/real_window.h"

namespace wg {
namespace {

using testing::HasSubstr;

TEST_F(RealWindow, OpensALessonByNameAndObeysAClicker) {
  open({"lesson", "coalescing"});
  ASSERT_TRUE(title_gets("Coalescing | step 1 of 6 - "));
  focus();
  xdotool({"key", "F5", "Next"});
  ASSERT_TRUE(title_gets("step 2 of 6 | question"));
  xdotool({"key", "Next", "F5", "l"});
  EXPECT_TRUE(title_gets("step 2 of 6 | exploring"));
}

TEST_F(RealWindow, PlaysTheExampleAndObeysKeysAndMouse) {
  open({});
  ASSERT_TRUE(title_gets("transpose.cu | launch 1: naive | Map view | paused | recording"));
  focus();
  xdotool({"key", "g", "space"});
  ASSERT_TRUE(title_gets("launch 1: naive | GPU view | playing"));
  xdotool({"key", "n", "b", "space"});
  ASSERT_TRUE(title_gets("launch 2: tiled<0> | Block view | paused"));
  xdotool({"mousemove", "1115", "692", "click", "1"});
  ASSERT_TRUE(title_gets("launch 3: tiled<1> | Block view | playing"));
  // Ctrl stays down, since one that is let go in the frame in which Right arrives does not count.
  xdotool({"key", "m", "keydown", "ctrl", "key", "Right"});
  EXPECT_TRUE(title_gets("launch 3: tiled<1> | Block view | paused"));
}

TEST_F(RealWindow, StaysOpenAfterAFailureAndOpensAnotherFile) {
  const TempFolder folder;
  const std::filesystem::path foreign = folder.path() / "foreign.wgr";
  std::ofstream(foreign) << "This is no recording.";
  open({foreign.string()});
  ASSERT_TRUE(title_gets("failed"));
  focus();
  xdotool({"key", "o"});
  ASSERT_TRUE(title_gets("open dialog"));
  xdotool({"type", kRecording});
  xdotool({"key", "Return"});
  EXPECT_TRUE(title_gets("transpose.cu | launch 1: naive"));
}

/// The keys are X's numbers for places on the keyboard: 50 is Shift, and 108 is AltGr.
struct Layout {
  const char* name;
  const char* question_mark;
  const char* right_bracket;
  const char* two;
  const char* a;
  const char* m;
};

TEST_F(RealWindow, KeysMeanWhatTheLayoutPrintsOnThem) {
  for (const Layout& layout : {Layout{"de", "50+20", "108+18", "11", "38", "58"},
                               {"fr", "50+58", "108+20", "50+11", "24", "47"},
                               {"cz", "50+59", "108+42", "50+11", "38", "58"}}) {
    SCOPED_TRACE(layout.name);
    ASSERT_TRUE(run({"setxkbmap", layout.name}).succeeded());
    open({kRecording});
    ASSERT_TRUE(title_gets("launch 1: naive | Map view"));
    focus();
    xdotool({"key", layout.a});
    ASSERT_TRUE(title_gets("launch 1: naive | Arrays view"));
    // The bracket shares its key with a digit in German, and with G in Czech.
    xdotool({"key", layout.right_bracket, layout.two, "Return"});
    ASSERT_TRUE(title_gets("launch 2: tiled<0> | Arrays view"));
    // While the keys are listed, N does nothing.
    xdotool({"key", layout.question_mark, "n", "Escape", layout.m});
    ASSERT_TRUE(title_gets("launch 2: tiled<0> | Memory view"));
    program.reset();
  }
}

TEST_F(RealWindow, SaysSoWhenTheServerGoes) {
  open({kRecording});
  ASSERT_TRUE(title_gets("launch 1: naive"));
  server.reset();
  expect_lost_display();
}

TEST_F(RealWindow, OffersTheEditsOfAWindowThatWasKilled) {
  const std::filesystem::path source = home.path() / "fill.cu";
  write_file(source, "__global__ void fill(int* data) { data[threadIdx.x] = 1; }\n");
  open({source, "--engine", "cpu"});
  ASSERT_TRUE(title_gets("launch 1: fill"));
  focus();
  xdotool({"key", "e"});
  ASSERT_TRUE(comes_true([&] {
    xdotool({"key", "x"});
    std::error_code missing;
    const std::filesystem::directory_iterator copy(home.path() / "warpglass/recovery", missing);
    return copy != end(copy) && exists(copy->path() / "path.txt");
  }));
  program.reset();
  open({source, "--engine", "cpu"});
  EXPECT_TRUE(title_gets("Restore your edits?"));
}

TEST(NoDisplay, GetsOneMessage) {
  const ToolResult result = run_to_end({.executable = WG_PROGRAM,
                                        .arguments = {"lesson", "1"},
                                        .environment = {{"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}}});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_THAT(result.err, HasSubstr("no display"));
  EXPECT_EQ(std::ranges::count(result.err, '\n'), 1);
}

}  // namespace
}  // namespace wg
