// After an edit of a file with no main function, the window does not wait for the disassembly.
#include "tests/build/toolkit_helpers.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

TEST(EditedKernel, IsDrawnWithNoCountsBeforeItIsDisassembled) {
  using testing::HasSubstr;
  using testing::Not;
  const test::WatchedToolkit toolkit({{"nvdisasm", test::WatchedToolkit::wait_for("go on")}});
  toolkit.note("go on");
  const TempFolder folder;
  const std::filesystem::path source = folder.path() / "kernel.cu";
  write_file(source, "__global__ void before(int* data) { data[threadIdx.x] = 0; }\n");
  Driver driver({.inputs = {source},
                 .build = {.cache_folder = folder.path() / "cache"},
                 .engine = EngineChoice::Cpu,
                 .stdin_file = "/dev/null"},
                1280, 720);
  driver.wait_for("Stopped at launch 1");
  driver.study_costs();

  const auto edit_to = [&](const std::string& name) {
    toolkit.forget_calls();
    write_file(source, "__global__ void " + name + "(int* data) { data[2 * threadIdx.x] = 0; }\n");
    while (driver.screen().find(name + "<<<") == std::string::npos) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      driver.frame();
    }
  };
  edit_to("after");
  EXPECT_TRUE(driver.workbench().shows_outline());
  EXPECT_THAT(driver.screen(), testing::AllOf(HasSubstr("256 threads"), Not(HasSubstr("before")),
                                              Not(HasSubstr("Stopped at")), Not(HasSubstr("sectors"))));
  driver.look("edit-outline", false);

  driver.click("Cancel");
  EXPECT_THAT(driver.screen(), HasSubstr("before<<<"));

  // What the user chooses meanwhile is kept, also through a further edit. No lesson's step can be made of an outline.
  edit_to("once");
  driver.press(ImGuiKey_W);
  edit_to("again");
  driver.press(ImGuiKey_F6);
  for (int wait = 0; wait < 3; ++wait) driver.frame();
  driver.type("Too early");
  if (driver.screen().find("Add step") != std::string::npos) driver.click("Add step");
  EXPECT_THAT(driver.screen(), Not(HasSubstr("Added step")));
  driver.press(ImGuiKey_Escape);
  toolkit.note("go on");
  driver.wait_for("Stopped at launch 1");
  EXPECT_EQ(driver.workbench().navigator().view(), View::Warps);
  const Recording& run = driver.workbench().navigator().recording();
  EXPECT_EQ(run.kernel_of(run.launches().at(0)).name, "again");
  EXPECT_TRUE(run.launches().at(0).counts->complete);
}

}  // namespace
}  // namespace wg
