// Unsaved work outlasts its window. A driver that goes out of scope asks nothing and saves nothing, like a killed one.
#include "core/lesson/disk/lesson_file.h"
#include "core/system/files.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kKernel = "__global__ void fill(int* data) { data[threadIdx.x] = 1; }\n";

class Recovery : public testing::Test {
 protected:
  Recovery() { write_file(source, kKernel); }

  [[nodiscard]] Driver window(const fs::path& input) const {
    return {{.inputs = {input},
             .build = {.cache_folder = folder.path() / "cache"},
             .engine = EngineChoice::Cpu,
             .stdin_file = "/dev/null"},
            1280,
            720,
            {.recovery = copies}};
  }

  /// Leaves "before" changed to `text`, as a window that ended would.
  void leave_edits(const std::string& text) const {
    Document document(source, "fill.cu", "before");
    document.set_text(text);
    EditRecovery(copies).keep(document);
  }

  TempFolder folder;
  fs::path source = folder.path() / "fill.cu";
  fs::path copies = folder.path() / "recovery";
};

TEST_F(Recovery, EditsAreOfferedUntilTheyAreSaved) {
  {
    Driver driver = window(source);
    driver.wait_for("Constants");
    driver.press(ImGuiKey_E);
    driver.frame();
    driver.type("// größer\n");
  }
  {
    Driver driver = window(source);
    driver.wait_for("Restore your edits?");
    driver.look("restore-edits");
    driver.click("Not now");
    EXPECT_THAT(driver.screen(), Not(HasSubstr("Restore")));
  }
  Driver driver = window(source);
  driver.wait_for("fill.cu had unsaved edits");
  driver.click("Restore them");
  EXPECT_EQ(read_file(source), kKernel);
  driver.press(ImGuiKey_S, 1, ImGuiMod_Ctrl);
  EXPECT_EQ(read_file(source), std::string("// größer\n") + kKernel);
  EXPECT_TRUE(fs::is_empty(copies));
}

TEST_F(Recovery, EditsOfAnOlderTextDoNotOverwriteTheFileUnasked) {
  leave_edits("after");
  Driver driver = window(source);
  driver.wait_for("Restore your edits?");
  driver.click("Restore them");
  driver.press(ImGuiKey_S, 1, ImGuiMod_Ctrl);
  EXPECT_THAT(driver.screen(), HasSubstr("fill.cu changed on disk"));
  EXPECT_EQ(read_file(source), kKernel);
  driver.workbench().close();
  driver.frame();
  driver.click("Discard them");
  EXPECT_TRUE(driver.workbench().is_closed());
  EXPECT_TRUE(fs::is_empty(copies));
}

TEST_F(Recovery, OnlyEditsThatDifferAndThatNoWindowHasAreOffered) {
  Document edited(source, "fill.cu", "before");
  edited.set_text("in another window");
  EditRecovery open_window(copies);
  open_window.keep(edited);
  leave_edits("one");
  leave_edits("two");
  leave_edits("saved since");

  const Document document(source, "fill.cu", "saved since");
  EditRecovery recovery(copies);
  recovery.look_for({folder.path() / "other.cu", "other.cu", "before"});
  EXPECT_EQ(recovery.offer(), nullptr);
  recovery.look_for(document);
  int offers = 0;
  for (; recovery.offer() != nullptr; ++offers) recovery.discard(document);
  EXPECT_EQ(offers, 2);
  EXPECT_EQ(read_file(fs::directory_iterator(copies)->path() / "edited.txt"), "in another window");
}

TEST_F(Recovery, ALessonIsOfferedAndKeepsItsOwnRuns) {
  const fs::path recordings = WG_SOURCE_DIR "/assets/lessons/recordings";
  {
    Driver driver = window(recordings / "transpose.wgr");
    driver.wait_read();
    driver.add_step("One is {kernel}.");
    driver.workbench().close();
    driver.workbench().close();
    EXPECT_TRUE(driver.workbench().is_closed());
  }
  {
    Driver driver = window(recordings / "barriers.wgr");
    driver.wait_read();
    EXPECT_THAT(driver.screen(), HasSubstr("“My lesson”, with 1 step,"));
    driver.click("Restore it");
    driver.press(ImGuiKey_Escape);
    driver.add_step("Two is {kernel}.");
  }
  Driver driver = window(recordings / "barriers.wgr");
  driver.click("Restore it");
  driver.click("Play lesson");
  EXPECT_THAT(driver.screen(), HasSubstr("One is naive"));
  driver.press(ImGuiKey_PageDown);
  EXPECT_THAT(driver.screen(), HasSubstr("Two is hasty"));

  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  driver.press(ImGuiKey_F6);
  driver.click("Save as one file");
  fs::current_path(before);
  EXPECT_EQ(read_lesson(folder.path() / "my-lesson.wgl").lesson.steps.size(), 2U);
  EXPECT_TRUE(fs::is_empty(copies));
}

TEST_F(Recovery, ACopyThatCannotBeWrittenIsSaid) {
  write_file(copies, "no folder");
  Driver driver = window(WG_SOURCE_DIR "/assets/lessons/recordings/barriers.wgr");
  driver.wait_read();
  driver.add_step("One");
  EXPECT_THAT(driver.screen(), HasSubstr("Your lesson has no recovery copy"));
}

}  // namespace
}  // namespace wg
