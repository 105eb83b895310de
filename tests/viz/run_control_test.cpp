// Which requests for steps and cells the viewer makes, and of whom.
#include "viz/model/navigation/run_control.h"

#include <gmock/gmock.h>

#include "tests/viz/sample_trials.h"

namespace wg::viz {
namespace {

class DataRequests : public testing::Test {
 protected:
  DataRequests() { take(sample::stopped_run({8, 8, 1}, {32, 32, 1})); }

  void take(const std::vector<Event>& events) {
    for (const Event& event : events) recording.apply(event);
    control.sync();
  }

  [[nodiscard]] const Launch& launch() const { return recording.launches().front(); }
  [[nodiscard]] std::vector<Command> sent() { return control.take_requests().commands; }

  static CellWindow row(std::uint64_t first) {
    return {.first_byte = 4 * first, .column_step = 4, .columns = 8, .cell_bytes = 4};
  }
  static std::vector<Command> steps_of(std::vector<std::uint64_t> blocks, std::uint32_t number = 1) {
    return {AskSteps{.launch = number, .blocks = std::move(blocks)}};
  }
  static std::vector<Command> cells_of(std::uint64_t first) { return {AskCells{.launch = 1, .window = row(first)}}; }

  Recording recording;
  RunControl control{recording, true};
};

TEST_F(DataRequests, StepsThatTheEngineCannotGiveAreAskedForOnce) {
  control.want_steps(launch(), {3}, false);
  control.want_steps(launch(), {3}, false);
  control.want_steps(launch(), {4}, false);
  EXPECT_EQ(sent(), steps_of({3}));
  EXPECT_EQ(control.wait_for_steps(launch()), TraceWait::Engine);
  take({Stopped{.launch = 1}});
  EXPECT_EQ(control.wait_for_steps(launch()), TraceWait::None);
  control.want_steps(launch(), {3, 4}, false);
  EXPECT_EQ(sent(), steps_of({4}));
}

TEST_F(DataRequests, StepsAreAskedForAgainIfALaterCommandEndedTheWaitForTheTwin) {
  control.want_steps(launch(), {3}, false);
  control.want_trace(launch(), 3, false);
  EXPECT_EQ(sent().size(), 2);
  take({Stopped{.launch = 1}});
  control.want_steps(launch(), {3}, false);
  EXPECT_EQ(sent(), steps_of({3}));
  take({Stopped{.launch = 1}, Stopped{.launch = 1}});
  control.want_steps(launch(), {3}, false);
  EXPECT_TRUE(sent().empty());
}

TEST_F(DataRequests, AKernelWithNoTwinIsNotAskedAbout) {
  take({Twin{.kernel = launch().begin.kernel, .missing = "It has none."}});
  control.want_steps(launch(), {3}, true);
  EXPECT_TRUE(sent().empty());
}

TEST_F(DataRequests, TheNewestWindowReplacesOneThatWaits) {
  for (const std::uint64_t first : {0, 8, 16}) control.want_cells(launch(), 0, row(first), false);
  EXPECT_EQ(sent(), cells_of(0));
  take({Stopped{.launch = 1}});
  EXPECT_EQ(sent(), cells_of(16));
  take({Stopped{.launch = 1}});
  control.want_cells(launch(), 0, row(0), false);
  EXPECT_TRUE(sent().empty());
  EXPECT_EQ(control.wait_for_cells(launch()), TraceWait::None);
}

TEST_F(DataRequests, ATrialOfAShapeIsAskedAboutAndOneOfAConstantIsNot) {
  const TryShape shape{.launch = 1, .trial = kFirstTrial, .grid = {8, 8, 1}, .block = {32, 32, 1}};
  take(sample::answer(shape, 50));
  take(sample::answer({.trial = kFirstTrial + 1, .grid = shape.grid, .block = shape.block}, 50, Result::Same,
                      {.of_launch = 1, .constant = "TILE"}));
  control.want_steps(recording.trials().at(kFirstTrial + 1), {0}, true);
  control.want_steps(recording.trials().at(kFirstTrial), {0}, true);
  EXPECT_EQ(sent(), steps_of({0}, kFirstTrial));
}

TEST_F(DataRequests, ALaunchThatIsOverTakesASecondRunAndOnlyIfThatIsAllowed) {
  control.want_steps(launch(), {3}, false);
  control.resume(false);
  take({Stopped{.launch = 1}, LaunchEnd{.launch = 1}, RunEnd{}});
  control.want_steps(launch(), {3}, false);
  EXPECT_FALSE(control.take_requests().rerun_steps);

  control.want_steps(launch(), {3}, true);
  control.want_cells(launch(), 0, row(0), true);
  const Requests requests = control.take_requests();
  ASSERT_TRUE(requests.rerun_steps && requests.rerun_cells);
  control.note_answered(*requests.rerun_steps);
  control.want_steps(launch(), {3}, true);
  EXPECT_FALSE(control.take_requests().rerun_steps);
  EXPECT_EQ(control.wait_for_cells(launch()), TraceWait::Rerun);

  control.note_rerun_failed(1, "Other inputs.");
  EXPECT_EQ(control.wait_for_cells(launch()), TraceWait::None);
  control.want_cells(launch(), 0, row(0), true);
  EXPECT_FALSE(control.take_requests().rerun_cells);
}

}  // namespace
}  // namespace wg::viz
