// Exploring, rerunning, making and presenting lessons, driven through the window's keys.
#include "core/lesson/disk/lesson_file.h"
#include "core/system/files.h"
#include "tests/lessons/assets.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

const fs::path kAssets = WG_SOURCE_DIR "/assets";
const fs::path kTranspose = kAssets / "lessons/10-transpose.toml";

/// The window saves into the current folder.
class Teaching : public testing::Test {
 protected:
  Teaching() { fs::current_path(folder.path()); }
  ~Teaching() override {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }

  TempFolder folder;

 private:
  fs::path before_ = fs::current_path();
};

TEST_F(Teaching, AStepIsLeftForExploringAndComeBackTo) {
  Driver driver({.inputs = {kTranspose}}, 1280, 720);
  driver.press(ImGuiKey_PageDown, 2);
  const std::string step = driver.screen();
  driver.click("Explore");
  driver.look("exploring");
  EXPECT_THAT(driver.screen(), HasSubstr("32 sectors"));
  driver.press(ImGuiKey_N);
  driver.press(ImGuiKey_M);
  EXPECT_THAT(driver.screen(), HasSubstr("2: tiled<0>"));
  driver.press(ImGuiKey_L);
  EXPECT_EQ(driver.screen(), step);
  driver.press(ImGuiKey_PageUp);
  EXPECT_THAT(driver.workbench().title(), HasSubstr("step 2 of 6 | question"));
  driver.press(ImGuiKey_Period);
  EXPECT_EQ(driver.screen(), "");
  driver.press(ImGuiKey_PageDown);
  EXPECT_THAT(driver.workbench().title(), HasSubstr("step 2 of 6 | question"));
}

TEST_F(Teaching, ALiveRunFillsTheTextInAndAStrangersProgramNeedsAYes) {
  write_file("own.toml", "version = 1\ntitle = 'Own'\n[runs.a]\nrecording = '" +
                             (kAssets / "lessons/recordings/threads.wgr").string() +
                             "'\n[[steps]]\ntext = 'There are {sms} SMs.'\ncheck = ['sms > 100']\n"
                             "[[steps]]\ntext = 'It takes {time}.'\n");
  Driver driver({.inputs = {"own.toml"}, .gpu_profile = "toy"}, 1280, 720);
  EXPECT_THAT(driver.screen(), HasSubstr("There are 132 SMs."));
  driver.press(ImGuiKey_R);
  EXPECT_THAT(driver.screen(), HasSubstr("If you trust its author"));
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Cancel run")));
  driver.click("Yes, run it");
  driver.wait_for("There are 4 SMs.");
  driver.look("live");
  EXPECT_THAT(driver.screen(), HasSubstr("Simulated"));
  EXPECT_THAT(driver.screen(), HasSubstr("takes sms > 100 for true, and on this run it is not"));
  driver.press(ImGuiKey_PageDown);
  EXPECT_THAT(driver.screen(), HasSubstr("This step shows the recording"));
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Simulated")));
}

TEST_F(Teaching, ALessonIsMadeInTheWindowAndHandedOutAsOneFile) {
  {
    Driver driver({.inputs = {kRecording}}, 1280, 720);
    driver.wait_read();
    driver.press(ImGuiKey_N);
    driver.press(ImGuiKey_C);
    driver.press(ImGuiKey_F6);
    for (int frame = 0; frame < 3; ++frame) driver.frame();
    driver.type("It takes {event.cost} turns");
    driver.look("authoring");
    driver.click("Add step");
    driver.workbench().close();
    EXPECT_FALSE(driver.workbench().is_closed());
    driver.press(ImGuiKey_Escape);
    driver.workbench().close();
    EXPECT_FALSE(driver.workbench().is_closed()) << "a warning that was dismissed comes again";
    driver.frame();
    driver.click("Save as one file");
    EXPECT_THAT(driver.screen(), HasSubstr("Saved my-lesson.wgl"));
    const auto edited_at = fs::last_write_time("my-lesson.wgl") - std::chrono::hours(1);
    fs::last_write_time("my-lesson.wgl", edited_at);
    driver.click("Save as one file");
    EXPECT_EQ(fs::last_write_time("my-lesson.wgl"), edited_at) << "a file that was changed by hand is not replaced";
    fs::copy("my-lesson.wgl", "lesson.cu");
    EXPECT_THROW(std::ignore = read_lesson("lesson.cu"), LessonError);
    driver.workbench().close();
    EXPECT_TRUE(driver.workbench().is_closed());
  }
  Driver student({.inputs = {"my-lesson.wgl"}}, 1280, 720);
  EXPECT_THAT(student.screen(), HasSubstr("It takes 32 turns"));
  EXPECT_THAT(student.screen(), HasSubstr("lanes read ‘tile’"));
  student.click("?");
  student.frame();
  student.click("F7: Save PNG");
  student.wait_for("Saved transpose-2.png");
  EXPECT_TRUE(fs::exists("transpose-2.png"));
}

TEST_F(Teaching, TheStartScreenOpensLessonsAndRemembersFiles) {
  const DesktopFiles files{kAssets, folder.path() / "settings.json"};
  fs::copy(kRecording, "mine.wgr");
  {
    Driver first({.inputs = {"mine.wgr"}}, 1280, 720, files);
    first.press(ImGuiKey_F4);
  }
  Driver driver({.inputs = {kRecording}}, 1280, 720, files);
  driver.wait_read();
  EXPECT_FALSE(driver.workbench().animating()) << "motion is still reduced";
  driver.choose_from_more("Lessons");
  while (driver.workbench().animating()) driver.frame();
  driver.look("start");
  EXPECT_THAT(driver.screen(), HasSubstr("mine.wgr"));
  EXPECT_THAT(driver.screen(), HasSubstr("saxpy.cu"));
  EXPECT_GT(driver.pixels_of(Theme{}.shared), 100);
  driver.click("9. Coalescing");
  EXPECT_THAT(driver.workbench().title(), HasSubstr("Coalescing | step 1"));

  write_file("bad.wgl", "no archive");
  driver.workbench().open({{"bad.wgl"}});
  driver.frame();
  EXPECT_THAT(driver.screen(), HasSubstr("Cannot read bad.wgl as a lesson"));
}

TEST_F(Teaching, SettingsThatAreTooNewAreLeftAlone) {
  const std::string text = R"({"version": 2, "light": true})";
  write_file("settings.json", text);
  EXPECT_EQ(read_settings("settings.json"), Settings{});
  write_settings({.is_large = true}, "settings.json");
  EXPECT_EQ(read_file("settings.json"), text);
}

TEST_F(Teaching, InFullScreenAClickerTakesSingleSteps) {
  Driver driver({.inputs = {kRecording}}, 1280, 720);
  driver.wait_read();
  for (const ImGuiKey key : {ImGuiKey_C, ImGuiKey_F5}) driver.press(key);
  EXPECT_TRUE(driver.workbench().wants_full_screen());
  EXPECT_THAT(driver.screen(), HasSubstr("event 2 of 3"));
  driver.press(ImGuiKey_PageUp);
  EXPECT_THAT(driver.screen(), HasSubstr("event 1 of 3"));
}

TEST_F(Teaching, ADenseScreenGetsTheSamePictureWithMorePixels) {
  Driver driver({.inputs = {kTranspose}}, 2560, 1440);
  driver.frame();
  const auto blue = static_cast<double>(driver.pixels_of(Theme{}.global));
  driver.density = 2;
  driver.look("dense");
  EXPECT_NEAR(static_cast<double>(driver.pixels_of(Theme{}.global)), blue, blue / 100);
  driver.click("Next ›");
  EXPECT_THAT(driver.screen(), testing::HasSubstr("2 of 6"));
}

TEST_F(Teaching, EveryViewFitsWhenLargeAndLight) {
  for (const auto& [width, height] : {std::pair{1280, 720}, {3840, 2160}}) {
    Driver driver({.inputs = {kRecording}}, width, height);
    driver.wait_read();
    const float usual = driver.place_of("Block").h;
    for (const ImGuiKey key : {ImGuiKey_N, ImGuiKey_C, ImGuiKey_F2, ImGuiKey_F3}) driver.press(key);
    driver.look("large-block");
    EXPECT_NEAR(driver.place_of("Block").h, 1.25F * usual, driver.canvas().pixel());
    EXPECT_GT(driver.pixels_of(Theme::light().background), width * height / 5);
    if (height > 1080) continue;  // Drawing 4K in software is slow, and the layout is the same.
    for (const ImGuiKey key :
         {ImGuiKey_G, ImGuiKey_W, ImGuiKey_A, ImGuiKey_M, ImGuiKey_I, ImGuiKey_S, ImGuiKey_U, ImGuiKey_D, ImGuiKey_V}) {
      driver.press(key);
      driver.look(std::string("large-") + ImGui::GetKeyName(key));
    }
    driver.press(ImGuiKey_F1);
    driver.look("keys");
  }
}

}  // namespace
}  // namespace wg
