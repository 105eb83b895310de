// What the Map says of beginners' kernels is true of them.
#include "tests/ui/map_window.h"
#include "viz/model/map/map_now.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FirstTries : public testing::Test {
 protected:
  /// With the thread that the Map chooses.
  std::string show(std::uint32_t launch, MapPicture picture = MapPicture::Grid) {
    window_.act(action::SelectLaunch{launch});
    window_.act(action::ChoosePicture{picture});
    window_.look(fmt::format("first-tries-{}-{}", launch, static_cast<int>(picture)));
    return window_.stage();
  }
  MapWindow& window() { return window_; }

 private:
  MapWindow window_{run_with_data("first_tries.cu")};
};

TEST_F(FirstTries, AnOverrunIsDrawnAtTheEndWhereItHappens) {
  EXPECT_THAT(show(8), HasSubstr("Thread 0 of block 0 reads a[-1], which does not exist"));
  EXPECT_EQ(window().navigator().selection().thread_id(), ThreadId{});
  EXPECT_THAT(window().row_of("[-1]"), HasSubstr("a [-1] 1 2 3 "));
  EXPECT_THAT(show(9), AllOf(HasSubstr("nothing stops the one outside"), Not(HasSubstr("no data"))));
  EXPECT_THAT(window().row_of("[11]"), HasSubstr("49 50 [11] "));
}

TEST_F(FirstTries, ThreadsWithNothingToFetchAreNotSaidToStop) {
  EXPECT_THAT(show(1), AllOf(HasSubstr("16 threads cover 14 elements, so 2 have none"), Not(HasSubstr("t == 0"))));
  EXPECT_EQ(window().row_of("parts"), "parts 36 69 written ") << "wide cells have no bytes before a zoom";
  EXPECT_THAT(window().screen(), HasSubstr("padded_sum<<<2, 8, 32>>>"));
}

TEST_F(FirstTries, AReductionSaysWhatItLoses) {
  EXPECT_THAT(show(2, MapPicture::Tree), HasSubstr("Only 4 of 6 values reach the result"));
  EXPECT_THAT(show(1, MapPicture::Tree), HasSubstr("8 values become 1 in 3 steps"));
}

TEST_F(FirstTries, AnArrayThatChangesInPlaceKeepsItsOldValuesInSight) {
  EXPECT_THAT(show(3), HasSubstr("8 threads update 10 of 11 elements"));
  EXPECT_EQ(window().row_of("v"), "v 11 10 9 8 7 6 5 4 3 2 1 updated ");
  EXPECT_THAT(window().stage(), HasSubstr("was 1 11 was 2 10 was 3 9 was 4 8 was 5 7 6 was 7 5 was 8 4"));
  const ThreadId selected = window().navigator().selection().thread_id();
  EXPECT_LT(4 * selected.block + selected.thread, 5U) << "it is one that works";
}

TEST_F(FirstTries, AValueThatDoesNotFitIsRounded) {
  show(4);
  EXPECT_EQ(window().row_of("v"), "v 100 100 101 101 101 102 102 102 103 103 103 104 104 104 105 105 written ");
}

TEST_F(FirstTries, AThreadWithSeveralElementsHasNoRowForWhatChangesBetweenThem) {
  EXPECT_THAT(show(5), AllOf(Not(HasSubstr(" at ")), Not(HasSubstr("true"))));
  EXPECT_EQ(window().row_of("t"), "t 0 1 2 3 4 5 ");
}

TEST_F(FirstTries, ALineThatIsMovedLeftToFitKeepsItsNumber) {
  show(5);
  EXPECT_THAT(window().source(), HasSubstr(" 57 const "));
}

TEST_F(FirstTries, ARaceOfManyThreadsIsMarkedAndGivesWhatAllOfThemLeft) {
  EXPECT_THAT(show(6), AllOf(HasSubstr("is written by more than one thread"), HasSubstr("several writers")));
  EXPECT_THAT(show(6, MapPicture::Race), AllOf(HasSubstr("all together left 9"), HasSubstr("These two leave 6")));
}

TEST_F(FirstTries, ACellThatIsReadTooEarlyShowsWhatWasRead) {
  show(7, MapPicture::Tiles);
  window().open("flip", 0, 7);
  window().step_to("= s[63");
  window().frame(1);
  EXPECT_THAT(window().source(), HasSubstr("v[7] = s[56] = 0"));
  EXPECT_THAT(window().stage(), AllOf(HasSubstr("read too early"), HasSubstr(" 56 0 58 ")));
}

}  // namespace
}  // namespace wg
