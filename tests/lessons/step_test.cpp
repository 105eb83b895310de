// A step shows what was on screen when it was made, and its question gives none of that away.
#include <imgui_internal.h>

#include "app/gui/teaching/lesson_rerun.h"
#include "app/session/local/local_engines.h"
#include "core/lesson/disk/lesson_file.h"
#include "core/lesson/lesson_text.h"
#include "core/system/files.h"
#include "tests/lessons/assets.h"
#include "tests/ui/driver.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/views/compare/compare_page.h"
#include "viz/views/lessons/lesson_look.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::HasSubstr;

Place through_a_file(const Place& place) {
  const Lesson lesson{.runs = {{"a", {}}}, .steps = {{.run = "a", .place = place}}};
  return parse_lesson(lesson_text(lesson), "x").steps.front().place;
}

TEST(Step, ComesBackToEveryMomentOfABlock) {
  const auto recording = load_recording(WG_SOURCE_DIR "/assets/lessons/recordings/reduce.wgr");
  for (const bool all_warps : {false, true}) {
    Navigator shown(*recording, false, built_in_views());
    go_to(shown, {.view = "arrays", .thread = 37, .all_warps = all_warps});
    for (int turn = 0; turn <= 60; ++turn) {
      // Steps land exactly on the start of an event, where rounding down would show the one before.
      shown.apply(turn % 2 == 0 ? Action{action::Seek{shown.duration() * turn / 60}} : Action{action::Step{}});
      Navigator replay(*recording, false, built_in_views());
      go_to(replay, through_a_file(place_at(shown)));
      EXPECT_NEAR(replay.time(), shown.time(), 1e-3) << turn;
      EXPECT_EQ(replay.events_begun(), shown.events_begun()) << turn;
      EXPECT_EQ(replay.selection().thread(), shown.selection().thread()) << turn;
      EXPECT_EQ(replay.interleaves(), all_warps);
    }
  }
}

/// Makes a step of the screen, and expects to find that screen again by exploring the step.
void expect_same_screen(Driver& driver) {
  const auto picture = [&] {
    driver.frame(10);
    // The edge of a glyph can show a trace of its neighbour in the atlas, so each picture starts from an empty one.
    ImFontAtlasBuildClear(ImGui::GetIO().Fonts);
    driver.frame();
    // Without the top bar, which has a button for the lesson; and the launches, which scroll as they are visited.
    const Rect area{600, 70, 1320, 1010};
    return std::pair{driver.screen(area), driver.pixels_of(Theme{}.background, area)};
  };
  const auto before = picture();
  driver.add_step("Look");
  driver.press(ImGuiKey_F6);
  driver.click("Play lesson");
  driver.frame(10);
  driver.look("step");
  driver.press(ImGuiKey_L);
  EXPECT_THAT(driver.workbench().title(), HasSubstr("exploring"));
  EXPECT_EQ(picture(), before);
}

TEST(Step, KeepsTheControlsOfTheArraysView) {
  Driver driver({.inputs = {kRecording}}, 1280, 720);
  driver.wait_read();
  for (const ImGuiKey key : {ImGuiKey_N, ImGuiKey_C, ImGuiKey_A}) driver.press(key);
  Navigator& navigator = driver.workbench().navigator();
  navigator.apply(action::Seek{0.37 * navigator.duration()});
  navigator.apply(action::SelectElement{Element{array_named(navigator, "tile"), 70}});
  driver.frame();
  for (const char* control : {"Accesses", "÷2", "+1", "Zoom in"}) driver.click(control);
  expect_same_screen(driver);
}

TEST(Step, KeepsTheMap) {
  Driver driver({.inputs = {kLessons / "recordings/indexing.wgr"}}, 1280, 720);
  driver.wait_read();
  Navigator& navigator = driver.workbench().navigator();
  for (const Action& action : std::vector<Action>{action::SelectBlock{1}, action::SelectThread{0, 9},
                                                  action::ChooseColoring{MapColoring::Block},
                                                  action::ZoomMap{.level = 1}, action::Step{}, action::Step{}}) {
    navigator.apply(action);
    driver.frame();
  }
  // The block's handle shows once there is a pointer.
  driver.point_at({1, 1});
  EXPECT_THAT(driver.screen(), HasSubstr("row = 0 * 4 + 2 = 2"));
  expect_same_screen(driver);
}

TEST(Step, KeepsTheCalculator) {
  Driver driver({.inputs = {kRecording}}, 1280, 720);
  driver.wait_read();
  for (const ImGuiKey key : {ImGuiKey_C, ImGuiKey_U, ImGuiKey_LeftArrow, ImGuiKey_DownArrow, ImGuiKey_Equal})
    driver.press(key);
  driver.click("T4");
  expect_same_screen(driver);
}

struct ComparingViewer : Viewer {
  using Viewer::Viewer;
  Reference& reference() { return dynamic_cast<ComparePage&>(page(View::Compare)).reference(); }
};

TEST(Step, KeepsATrialOnSideAAndTheMomentOfBothSides) {
  const auto recording = load_recording(kRecording);
  ComparingViewer shown(*recording, false);
  go_to(shown.navigator(), {.launch = 3, .view = "compare"});
  const std::uint32_t trial = trial_with(*recording, 1, {16, 16, 1});
  shown.reference().keep({recording.get(), 1, trial});
  shown.reference().follow(shown.navigator());
  shown.navigator().apply(action::Seek{0.75 * shown.navigator().duration()});

  const Place place = through_a_file(place_on_screen(shown));
  ComparingViewer replay(*recording, false);
  go_to(replay.navigator(), place);
  take_look(replay, place);
  EXPECT_EQ(replay.reference().navigator()->selection().trial, trial);
  EXPECT_NEAR(replay.navigator().time(), shown.navigator().time(), 1e-3);
}

TEST(Step, KeepsTheSecondThreadOfARace) {
  const auto recording = load_recording(WG_SOURCE_DIR "/tests/kept/recording-3.wgr");
  Navigator shown(*recording, false, built_in_views());
  shown.apply(action::ShowFinding{0, 1});
  Navigator replay(*recording, false, built_in_views());
  go_to(replay, through_a_file(place_at(shown)));
  EXPECT_EQ(replay.selection().thread(), 96U);
}

TEST(Step, RunsLiveAsItWasBuilt) {
  const TempFolder folder;
  write_file(folder.path() / "two.cu",
             "__global__ void first(int* a) { a[0] = 1; }\n__global__ void second(int* a) { a[threadIdx.x] = K; }\n");
  const SessionOptions plain{.build = {.cache_folder = folder.path() / "cache"},
                             .local = local_engines(),
                             .engine = EngineChoice::Cpu,
                             .stdin_file = "/dev/null"};
  LessonRun run;
  note_build(run,
             {.defines = {"K=7"}, .launch = {.kernel = "second", .values = {{kBlockField, "48"}, {kGridField, "1"}}}});
  const auto recorded = std::make_shared<Recording>();
  recorded->apply(Sources{.files = {{.name = "two.cu", .text = read_file(folder.path() / "two.cu")}}});
  Lesson lesson = parse_lesson(lesson_text({.runs = {{"a", run}}, .steps = {{.run = "a"}}}), "x");
  lesson.steps.clear();
  LessonRerun rerun({lesson, {{"a", recorded}}}, "a", plain,
                    [](SessionOptions options) { return open_session(std::move(options)); });
  while (!rerun.update()->end()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const auto live = rerun.update();
  ASSERT_EQ(live->launches().size(), 1U) << live->end()->message;
  EXPECT_EQ(live->kernel_of(live->launches().front()).name, "second");
  EXPECT_EQ(live->launches().front().begin.block.x, 48U);
}

TEST(Step, LightsNoLineWhileItsQuestionIsUp) {
  const TempFolder folder;
  write_file(folder.path() / "a.toml", std::string("version = 1\ntitle = 'A'\nruns.a.recording = '") + kRecording +
                                           "'\n[[steps]]\nlaunch = 2\nview = 'block'\nevent = 'shared load'\n"
                                           "question = 'Which line is slow?'\ntext = 'This one.'");
  Driver driver({.inputs = {folder.path() / "a.toml"}}, 1280, 720);
  driver.look("question");
  const std::ptrdiff_t while_asking = driver.pixels_of(Theme{}.highlight);
  driver.press(ImGuiKey_PageDown);
  // The smooth edges of letters have any colour.
  EXPECT_LT(while_asking, 300);
  EXPECT_GT(driver.pixels_of(Theme{}.highlight, {0, 0, 600, 1080}), 3000);
}

}  // namespace
}  // namespace wg
