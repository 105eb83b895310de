// The Timeline view, and the findings that belong to a run.
#include "tests/ui/map_window.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Recording run_with_values(const std::string& program, std::vector<std::string> arguments = {}) {
  return run_on_cpu(program, std::move(arguments), {.keep_arrays = true});
}

TEST(TimelineView, StepsThroughTheCallsAndCarriesTheValuesAcross) {
  MapWindow window(run_with_values("../assets/lessons/programs/two_memories.cu"));
  window.press(ImGuiKey_Z);
  ASSERT_EQ(window.navigator().view(), View::Timeline);
  window.act(action::Seek{0});
  const auto step = [&] {
    window.press(ImGuiKey_RightArrow);
    window.act(action::Seek{std::ceil(window.navigator().time())});
    return window.stage();
  };
  EXPECT_THAT(step(), AllOf(HasSubstr("cudaMalloc gives d 32 B"), Not(HasSubstr("3 1 4"))));
  EXPECT_THAT(step(), testing::ContainsRegex("h 8 × int 3 1 4 1 5 9 2 6 .* d 8 × int 3 1 4 1 5 9 2 6"));
  EXPECT_THAT(step(), testing::ContainsRegex("h 8 × int 3 1 4 1 5 9 2 6 .* d 8 × int 6 2 8 2 10 18 4 12"));
  EXPECT_THAT(step(), HasSubstr("h 8 × int 6 2 8 2 10 18 4 12"));
  window.look("timeline-tiny");
  EXPECT_THAT(step(), AllOf(HasSubstr("frees d"), Not(HasSubstr("d 8 × int")), HasSubstr("Estimated")));
}

TEST(TimelineView, HasALaneForEachStreamAndCopyEngine) {
  MapWindow window(run_with_values("engines/programs/pipeline.cu", {"262144", "1"}));
  window.press(ImGuiKey_Z);
  window.look("timeline-pipeline");
  for (const char* text : {"Copies and kernels overlap", "stream 1", "stream 4", "copy engine in", "copy engine out",
                           "all parts", "pinned"})
    EXPECT_THAT(window.screen(), HasSubstr(text));
}

TEST(TimelineView, ShowsAMissingOrderAndKeepsItsLaunchesFromLookingFine) {
  MapWindow window(run_with_values("engines/programs/order_bugs.cu", {"two_streams"}));
  window.act(action::Show{View::Block});
  EXPECT_THAT(window.screen(), HasSubstr("stream race"));
  EXPECT_NE(headline_of(window.navigator().recording(), *window.navigator().launch()).tone, Tone::Good);
  window.act(action::ShowFinding{0});
  window.look("timeline-race");
  EXPECT_EQ(window.navigator().view(), View::Timeline);
  EXPECT_THAT(window.screen(), HasSubstr("Nothing orders the launch of fill"));
}

TEST(TimelineView, ShowsAFailedCallOfAProgramThatLaunchesNothing) {
  MapWindow window(run_with_values("engines/programs/host_bugs.cu", {"second_free"}));
  window.act(action::ShowFinding{0});
  window.look("timeline-failed");
  EXPECT_THAT(window.screen(), HasSubstr("values was already freed"));
}

}  // namespace
}  // namespace wg
