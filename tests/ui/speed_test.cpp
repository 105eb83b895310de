// The Speed view.
#include "tests/ui/map_window.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(SpeedView, SaysWhatTheLimitIsAndShowsEachPicture) {
  MapWindow window(run_on_cpu("ui/programs/speeds.cu"));
  window.act(action::SelectLaunch{4});
  window.press(ImGuiKey_S, 1, ImGuiMod_Shift);
  ASSERT_EQ(window.navigator().view(), View::Speed);
  window.look("speed-traffic");
  EXPECT_THAT(window.screen(), AllOf(HasSubstr("Float arithmetic is the limit"), HasSubstr("1 MiB asked for"),
                                     HasSubstr("estimate (calibrated)")));
  window.click("Roofline");
  window.look("speed-roofline");
  EXPECT_THAT(window.screen(),
              AllOf(HasSubstr("With 250 operations a byte, arithmetic sets the roof"), HasSubstr("estimated time")));
  window.click("Warps");
  window.look("speed-warps");
  EXPECT_THAT(window.screen(), HasSubstr("With 16 warps, one is always ready"));
  window.act(action::SelectLaunch{5});
  EXPECT_THAT(window.screen(), HasSubstr("With 1 warp, the scheduler has work"));
  window.act(action::SelectLaunch{2});
  window.click("Cache");
  window.look("speed-cache");
  EXPECT_THAT(window.screen(), AllOf(HasSubstr("L1 fetches no more than a tile would"), HasSubstr("modelled")));
  window.press(ImGuiKey_S);
  EXPECT_EQ(window.navigator().view(), View::Sizing);
}

}  // namespace
}  // namespace wg
