// Keys on other layouts, held keys and double clicks.
#include "core/system/files.h"
#include "tests/lessons/assets.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::HasSubstr;
using testing::Not;

constexpr float kQuickFrame = 0.02F;

/// As the window system reports it: the key by its English name, and what it typed.
void strike(Driver& driver, ImGuiKey key, ImGuiKey modifier, const char* typed, int repeats = 0) {
  for (const bool is_down : {true, false}) {
    if (modifier != ImGuiMod_None) ImGui::GetIO().AddKeyEvent(modifier, is_down);
    ImGui::GetIO().AddKeyEvent(key, is_down);
    for (int turn = 0; turn <= repeats; ++turn) driver.type(is_down ? typed : "");
  }
}

TEST(Keys, PunctuationAndDigitsGoByWhatTheyType) {
  Driver driver({.inputs = {kRecording}}, 1280, 720);
  driver.wait_read();
  driver.press(ImGuiKey_G);
  const Navigator& navigator = driver.workbench().navigator();
  const std::uint64_t block = navigator.selection().block;
  strike(driver, ImGuiKey_9, ImGuiMod_Alt, "]", 2);
  EXPECT_EQ(navigator.selection().block, block + 3) << "German, held";
  strike(driver, ImGuiKey_LeftBracket, ImGuiMod_None, "х");
  EXPECT_EQ(navigator.selection().block, block + 2) << "Russian";
  strike(driver, ImGuiKey_RightBracket, ImGuiMod_None, "+");
  EXPECT_EQ(navigator.speed(), 2) << "German";
  strike(driver, ImGuiKey_6, ImGuiMod_None, "-");
  EXPECT_EQ(navigator.speed(), 1) << "French";
  EXPECT_EQ(navigator.selection().block, block + 2);
  strike(driver, ImGuiKey_B, ImGuiMod_None, "{");
  EXPECT_EQ(navigator.view(), View::Gpu) << "Czech, with AltGr already let go";

  strike(driver, ImGuiKey_Minus, ImGuiMod_Shift, "?", 1);
  EXPECT_THAT(driver.screen(), HasSubstr("Escape closes this list")) << "German, held";
  EXPECT_EQ(navigator.speed(), 1);
  driver.press(ImGuiKey_Escape);
  strike(driver, ImGuiKey_2, ImGuiMod_None, "é");
  strike(driver, ImGuiKey_3, ImGuiMod_Shift, "3", 1);
  driver.press(ImGuiKey_Enter);
  EXPECT_EQ(navigator.selection().launch, 3U) << "French, held";
}

TEST(Consent, IsNotGivenByTheClickOrKeyThatAsksForIt) {
  const TempFolder folder;
  write_file(folder.path() / "a.toml",
             std::string("version = 1\ntitle = 'A'\nruns.a.recording = '") + kRecording + "'\n[[steps]]\ntext = 'T'");
  Driver driver({.inputs = {folder.path() / "a.toml"}, .engine = EngineChoice::Cpu}, 1280, 720);
  const auto expect_unanswered = [&](const char* after) {
    EXPECT_THAT(driver.screen(), HasSubstr("If you trust its author")) << after;
    EXPECT_THAT(driver.screen(), Not(HasSubstr("Cancel run"))) << after;
  };
  const Point run_live = driver.place_of("Run live").center();
  for (int click = 0; click < 3; ++click) driver.click(run_live);
  expect_unanswered("three slow clicks");
  driver.look("consent");
  driver.press(ImGuiKey_R, 2);
  driver.press(ImGuiKey_Enter);
  expect_unanswered("R and Enter");
  driver.press(ImGuiKey_Escape);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Yes, run it")));

  driver.input_seconds = kQuickFrame;
  driver.press(ImGuiKey_R);
  driver.click("Yes, run it");
  expect_unanswered("a click that was already on its way");
  driver.input_seconds = 1;
  driver.press(ImGuiKey_Y);
  EXPECT_THAT(driver.screen(), HasSubstr("Cancel run"));
}

TEST(DoubleClick, RemovesOneStepOfADraft) {
  Driver driver({.inputs = {kRecording}}, 1280, 720);
  driver.wait_read();
  driver.add_step("First");
  driver.add_step("Second");
  driver.press(ImGuiKey_F6);
  const Point remove{driver.place_of("Remove").center().x, driver.place_of("First").center().y};
  driver.input_seconds = kQuickFrame;
  driver.click(remove);
  driver.click(remove);
  EXPECT_THAT(driver.screen(), Not(HasSubstr("First")));
  EXPECT_THAT(driver.screen(), HasSubstr("Second"));
}

}  // namespace
}  // namespace wg
