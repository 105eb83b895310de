// Pictures that must not suggest what is not so.
#include "tests/ui/driver.h"
#include "tests/viz/sample_trials.h"
#include "viz/model/compare/reference.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A launch of 10 waves and one of 40.
std::vector<Event> two_launches(bool simulated) {
  std::vector<Event> events = sample::stopped_run({80, 1, 1}, {128, 1, 1});
  std::get<Device>(events[2]).simulated = simulated;
  std::erase_if(events, [](const Event& event) { return std::holds_alternative<Timing>(event); });
  const sample::Transpose second{.launch = 2, .grid = {320, 1, 1}, .block = {32, 1, 1}};
  for (Event& event : std::vector<Event>{LaunchEnd{.launch = 1}, second.begin(), second.arrays(), second.counts(320),
                                         second.schedule(), Stopped{.launch = 2}})
    events.push_back(std::move(event));
  return events;
}

TEST(SimulatedSchedules, BeginAndEndTogetherWhicheverHasMoreSteps) {
  Recording recording;
  sample::apply_all(recording, two_launches(true));
  for (const std::uint32_t launch : {1, 2}) {
    Navigator lead(recording, false, built_in_views());
    Reference reference;
    lead.apply(action::SelectLaunch{launch});
    lead.apply(action::Show{View::Compare});
    reference.follow(lead);
    for (const double share : {0.5, 0.99, 1.0}) {
      lead.apply(action::Seek{share * lead.duration()});
      reference.follow(lead);
      for (const Navigator* side : {&std::as_const(lead), reference.navigator()})
        EXPECT_DOUBLE_EQ(side->time(), share * side->schedule()->duration_ns());
    }
  }
}

TEST(SimulatedSchedules, ShowNoLengthThatCouldPassForATime) {
  for (const bool simulated : {true, false}) {
    Driver driver(true);
    driver.study_costs();
    driver.feed(two_launches(simulated));
    if (simulated) {
      EXPECT_THAT(driver.screen_with("Time"),
                  AllOf(HasSubstr("their order, not their speed"), Not(HasSubstr("40,000"))));
    }
    driver.press(ImGuiKey_D);
    driver.frame(12);
    driver.look(simulated ? "compare-simulated" : "compare-measured");
    if (simulated) {
      EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Not timed"), HasSubstr("is estimated to be"),
                                         Not(HasSubstr("done")), Not(HasSubstr("steps"))));
    } else {
      EXPECT_THAT(driver.screen(), AllOf(HasSubstr("done after 10.0 µs"), Not(HasSubstr("Not timed"))));
    }
  }
}

TEST(BarrierPicture, OpensOnlyOnceTheWarpsThatSkipItHaveExited) {
  Driver driver({.inputs = {WG_SOURCE_DIR "/tests/ui/programs/early_exit.cu"},
                 .engine = EngineChoice::Cpu,
                 .stdin_file = "/dev/null"},
                1280, 720);
  driver.wait_for("early_exit.cu");
  driver.study_costs();
  driver.wait_for("Global stores");
  driver.press(ImGuiKey_B);
  driver.press(ImGuiKey_Space);
  driver.press(ImGuiKey_Space);
  bool was_shut_for_leavers = false;
  bool was_open = false;
  for (int frame = 0; frame < 2000 && !was_open; ++frame) {
    driver.frame(0.02);
    const std::string screen = driver.screen();
    was_shut_for_leavers |=
        (screen.find("is shut") != std::string::npos) && (screen.find("Waiting 2 of 4") != std::string::npos);
    was_open = (screen.find("is open") != std::string::npos);
  }
  EXPECT_TRUE(was_shut_for_leavers);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("is open"), HasSubstr("Still on the way 0 of 4 warps; 2 exited")));
  driver.look("barrier-exited");
}

TEST(MemoryCard, FillsItsBarOnlyForTheInstancesThatAreAlive) {
  Driver driver({.inputs = {WG_SOURCE_DIR "/assets/lessons/recordings/copies-toy.wgr"}}, 1920, 1080);
  driver.wait_for("<<<");
  driver.press(ImGuiKey_M);
  driver.frame(12);
  const Rect label = driver.place_of("16 alive now");
  const Rect bar{label.x, label.y - font::kSmall.size, 150, font::kSmall.size};
  constexpr Theme theme;
  EXPECT_GT(driver.pixels_of(theme.shared, bar), 0);
  EXPECT_EQ(driver.pixels_of(theme.faint, bar), 0);
  EXPECT_GT(driver.pixels_of(theme.waiting, bar), 20 * driver.pixels_of(theme.shared, bar));
}

}  // namespace
}  // namespace wg
