// What the Arrays view and the findings call arrays whose declarations do not tell all, in real runs.
#include "tests/ui/driver.h"
#include "tests/ui/real_run.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ArrayNames : public testing::Test {
 protected:
  /// In the Arrays view, at the block's end.
  void show(const std::string& kernel) {
    driver.feed(events_of(run_on_cpu("ui/programs/names.cu", {kernel})));
    for (const ImGuiKey key : {ImGuiKey_A, ImGuiKey_End}) driver.press(key);
    driver.look("names-" + kernel);
  }

  Driver driver{false, 1366, 768};
};

TEST_F(ArrayNames, FloatsCarvedFromSharedBytesAreArraysOfTheirOwn) {
  show("carved");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("halves shared float[48]"), HasSubstr("0.5 0.5 0.5")));
  const Rect title = driver.place_of("quarters", {620, 700, 1300, 300});
  driver.click(Point{title.x + 10, title.bottom() + 20});
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("quarters shared float[48]"), HasSubstr("0.25 1.25 2.25")));
}

TEST_F(ArrayNames, AFlatTileAndItsMatricesHaveTheRowsThatTheIndicesGiveThem) {
  show("flat");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("patch shared float[8 × 16]"), HasSubstr("−1 16 +1")));
  for (const std::string name : {"in", "out"}) {
    const Rect title = driver.place_of(name, {620, 700, 1300, 300});
    driver.click(Point{title.x + 10, title.bottom() + 20});
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr(name + " global float[48 × 80]"), HasSubstr("−1 80 +1")));
  }
}

TEST_F(ArrayNames, MembersAndPointersInStructsAreNamedAsInTheSource) {
  show("members");
  for (const char* deed : {"reads bodies[16].speed", "writes world.heat[16]"}) {
    driver.press(ImGuiKey_K);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr(deed), Not(testing::ContainsRegex("allocation|byte [0-9]+ of"))));
    driver.look("names-member-finding");
  }
}

TEST_F(ArrayNames, UnwrittenCellsAreNoZerosAndTheWarningHasBothSubscripts) {
  show("corner");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("board shared float[6 × 7]"), HasSubstr("unwritten"),
                                     HasSubstr("11 12 13 14 21 22 23 24 31 32 33 34 41 42 43 44")));
  driver.press(ImGuiKey_K);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("board[2][4]"), Not(HasSubstr("element 18"))));
}

}  // namespace
}  // namespace wg
