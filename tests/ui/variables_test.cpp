// Workings, names under the mouse and the table of threads, in real runs of programs/map.cu.
#include <set>

#include "tests/ui/map_window.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Variables, EachStepAddsItsLinesWorkingAndBackTakesItAway) {
  MapWindow window(run_with_data("map.cu", {"blackboard"}));
  window.open("scale", 1, 3);
  const std::vector<std::string> workings{"i = 1 * 4 + 3 = 7", "7 < 10: true", "to[7] = 3 * 27 = 81"};
  const auto expect_first = [&](std::size_t count) {
    for (std::size_t i = 0; i < workings.size(); ++i)
      EXPECT_EQ(window.source().find(workings[i]) != std::string::npos, i < count) << workings[i] << " at " << count;
    EXPECT_EQ(window.row_of("to").find("81") != std::string::npos, count == workings.size());
  };
  for (std::size_t count = 1; count <= workings.size(); ++count) {
    window.click("Step");
    expect_first(count);
  }
  window.look("variables-steps");
  for (std::size_t count = workings.size() - 1; count >= 1; --count) {
    window.click("Back");
    expect_first(count);
  }

  window.open("stride", 0, 1);
  for (const char* turn : {"k = 0 * 2 + 1 = 1: turn 1 of 3", "turn 2 of 3", "turn 3 of 3", "13 < 10: false"}) {
    window.step_to("for (int k");
    EXPECT_THAT(window.source(), HasSubstr(turn));
  }
}

TEST(Variables, ANameUnderTheMouseTellsItsValue) {
  MapWindow window(run_with_data("map.cu", {"blackboard"}));
  window.open("scale", 1, 3);
  std::set<std::string> tips;
  const float y = window.place_of("7 < 10: true", kMapSource).center().y;
  for (int above = 0; above < 160; above += 16) {
    for (int x = 60; x < 600; x += 10) tips.insert(window.point_at({static_cast<float>(x), y - above}));
  }
  EXPECT_THAT(tips, testing::IsSupersetOf({"int i = 7 (variable)", "int count = 10 (parameter)",
                                           "unsigned int blockIdx.x = 1 (its block's place in the grid)"}));
}

TEST(Variables, TheTableHasARowForEachThreadAndSaysWhyOneStops) {
  MapWindow window(run_with_data("map.cu", {"blackboard"}));
  window.click("Table");
  EXPECT_THAT(window.stage(), HasSubstr("All have count = 10"));
  EXPECT_EQ(window.row_of("7"), "1 3 7 true ");
  EXPECT_EQ(window.row_of("10"), "2 2 10 false stopped: 10 < 10 is false ");
  window.look("variables-table");
  window.click(window.place_of("7", kMapStage).center());
  EXPECT_EQ(window.navigator().selection().thread_id(), (ThreadId{1, 3}));
}

TEST(Variables, ABranchReadsAsItsConditionInTheBlockView) {
  MapWindow window(run_with_data("map.cu", {"blackboard"}));
  window.open("scale", 2, 0);
  window.press(ImGuiKey_B);
  window.press(ImGuiKey_Home);
  EXPECT_THAT(window.stage(), AllOf(HasSubstr("i < count"), HasSubstr("true"), HasSubstr("false"),
                                    Not(HasSubstr("Jump")), Not(HasSubstr("straight on"))));
  window.look("variables-branch");
}

}  // namespace
}  // namespace wg
