// A student works through an exercise in the window.
#include "app/exercises/exercise_work.h"
#include "tests/exercises/desk.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class InTheWindow : public Desk {
 protected:
  const SessionOptions options{.inputs = {data_folder() / "exercises/01-first-index.cu"}, .stdin_file = "/dev/null"};
  const DesktopFiles files{.data_folder = data_folder(), .work = folder.path()};

  /// The caret starts at the kernel's first line.
  static void retype_index(Driver& driver, const std::string& line) {
    driver.press(ImGuiKey_Escape);
    driver.press(ImGuiKey_E);
    driver.frame();
    driver.press(ImGuiKey_DownArrow);
    driver.press(ImGuiKey_End, 1, ImGuiMod_Shift);
    driver.type(line);
    driver.frame();
    EXPECT_THAT(driver.screen(), HasSubstr("Run to mark it"));
    driver.press(ImGuiKey_Enter, 1, ImGuiMod_Ctrl);
  }
};

TEST_F(InTheWindow, WrongElementsLeadToTheirThreadAndWorkIsKept) {
  {
    Driver driver(options, 1366, 768, files);
    driver.wait_for("1 of 4 goals");
    driver.wait_for("8 elements are wrong: out[4] should be");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("No thread writes out[4]"), Not(HasSubstr("Hint 1:"))));
    driver.frame();
    driver.click("Hint");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("counts within a block"), Not(HasSubstr("Before block"))));
    driver.look("exercise-start", false);

    retype_index(driver, "  int i = blockIdx.x * 4 + threadIdx.x; if (i == 21) { out[i] = -1; return; }");
    driver.wait_for("2 of 4 goals");
    EXPECT_THAT(driver.screen(), HasSubstr("Thread 1 of block 5 wrote it"));
    const Rect goal = driver.place_of("The right output at size 64");
    driver.click(driver.place_of("Show", {0, goal.y, 1920, goal.h}).center());
    driver.wait_for("out[21] should be");
    driver.wait_for("block 5  ›  thread 1");
    driver.look("exercise-wrong", false);

    retype_index(driver, "  int i = blockIdx.x * 4 + threadIdx.x;");
    driver.wait_for("Passed");
    EXPECT_THAT(driver.screen(), Not(HasSubstr("should be")));
    driver.workbench().close();
    EXPECT_TRUE(driver.workbench().is_closed()) << "running has saved the work";
  }
  Driver driver(options, 1920, 1080, files);
  driver.wait_for("Passed");
  EXPECT_THAT(driver.screen(), HasSubstr("counts within a block"));
  driver.look("exercise-passed", false);
  driver.press(ImGuiKey_F10);
  driver.click("Exercises");
  EXPECT_THAT(driver.screen(), HasSubstr("1. Your first index Passed 2. Guard the end 3."));
  driver.look("exercise-cards");
}

TEST_F(InTheWindow, TheEditorIndentsAndKeepsFindingsAtTheirLines) {
  put("mine.cu",
      "__global__ void square(const float* in, float* out) {\n    out[threadIdx.x] = in[-1];\n}\n"
      "void solve(const float* in, float* out, int n) { square<<<1, n>>>(in, out); }\n");
  SessionOptions own = options;
  own.inputs.emplace_back(path("mine.cu"));
  Driver driver(own, 1920, 1080, files);
  driver.wait_for("0 of 4 goals");
  driver.press(ImGuiKey_End);
  for (const char* line : {"if (true) {", "int a;", "}", "int b;"}) {
    driver.press(ImGuiKey_Enter);
    driver.type(line);
  }
  driver.press(ImGuiKey_Tab, 1, ImGuiMod_Shift);
  driver.press(ImGuiKey_UpArrow, 1, ImGuiMod_Shift);
  driver.press(ImGuiKey_Tab);
  EXPECT_THAT(driver.screen(), HasSubstr("mine.cu:6: "));
  driver.look("exercise-editor", false);
  driver.press(ImGuiKey_S, 1, ImGuiMod_Ctrl);
  EXPECT_THAT(read_file(path("mine.cu")),
              HasSubstr(") {\n    if (true) {\n        int a;\n        }\n    int b;\n    out["));
}

}  // namespace
}  // namespace wg
