// Does in the window what docs/walk-through.md tells a beginner to do on the Map.
#include "core/system/files.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

TEST(WalkThrough, TheMapShowsWhatThePageQuotes) {
  const std::string page = read_file(WG_SOURCE_DIR "/docs/walk-through.md");
  Driver driver({.inputs = {WG_SOURCE_DIR "/docs/add.cu"}, .engine = EngineChoice::Cpu, .stdin_file = "/dev/null"},
                1366, 768);
  const auto expect_quoted = [&](const std::string& text) {
    EXPECT_THAT(page, testing::HasSubstr(text));
    driver.wait_for(text);
  };
  expect_quoted("12 threads cover 10 elements, so 2 stop at the if");
  constexpr Rect kPicture{620, 150, 1300, 850};
  driver.click(driver.place_of("99", kPicture).center());
  driver.wait_for("block 2  ›  thread 1");
  for (const char* working : {"i = 2 * 4 + 1 = 9", "9 < 10: true", "c[9] = 9 + 90 = 99"}) {
    driver.click("Step");
    expect_quoted(working);
  }
  driver.look("walk-through");
  driver.click("Back");
  const Rect own = driver.place_of("threadIdx.x", kPicture);
  const Rect last_block = driver.place_of("11", {620, 150, 1300, 350});
  driver.click(driver.place_of("2", {last_block.x - 200, own.y - 10, 300, own.h + 20}).center());
  expect_quoted("10 < 10: false");
  driver.press(ImGuiKey_R);
  driver.show_details("Output");
  expect_quoted("The last sum is 99");
}

}  // namespace
}  // namespace wg
