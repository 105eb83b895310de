// Saving and restoring: every pass starts from the program's inputs, and the program sees the effect of one launch.
#include <map>
#include <string>
#include <utility>

#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using SavedMemory = OnFakeDriver;

TEST_F(SavedMemory, EveryPassOfAnUpdateInPlaceSeesTheProgramsInputs) {
  run_scenario("twice");
  EXPECT_EQ(printed(), "123x100 1x28\n");
  EXPECT_THAT(passes(), ElementsAre("tally", "schedule", "plain", "trace", "plain",  //
                                    "tally", "schedule", "plain", "trace", "plain"));
  EXPECT_THAT(loaded_sums(), ElementsAre(100 * 1, 100 * 12));
  EXPECT_EQ(driver.calls["cuLaunchKernel"], 2) << "the program's own";
}

TEST_F(SavedMemory, WorkQueuedInAStreamThatWaitsForNoOtherEndsBeforeTheCopyIsMade) {
  run_scenario("queued");
  EXPECT_EQ(printed(), "12x128\n123x128\n");
  EXPECT_THAT(loaded_sums(), ElementsAre(128 * 1, 128 * 12));
}

TEST_F(SavedMemory, HoldsVariables) {
  run_scenario("variable");
  EXPECT_EQ(printed(), "123x1\n");
  EXPECT_THAT(loaded_sums(), ElementsAre(1, 12));
  EXPECT_THAT(launch(2).arrays, ElementsAre(AllOf(Field(&Array::name, "digits"), Field(&Array::bytes, 4))));
}

TEST_F(SavedMemory, HoldsTheArraysOfSurfaces) {
  run_scenario("surface");
  EXPECT_EQ(printed(), "12x32\n");
  EXPECT_THAT(passes(), Contains("trace"));
  EXPECT_THAT(loaded_sums(), ElementsAre(32));
}

TEST_F(SavedMemory, TakesInMemoryThatOnlyAStrayAccessShows) {
  run_scenario("pinned");
  EXPECT_EQ(printed(), "12x32\n52x32\n");
  // The first try loads zeros in place of the fives.
  EXPECT_THAT(loaded_sums(), ElementsAre(32 * 1, 32 * 1 + 32 * 5));
  EXPECT_THAT(launch(1).findings, IsEmpty());
  EXPECT_EQ(launch(1).arrays.size(), 3U);
  EXPECT_TRUE(launch(1).timing);
}

TEST_F(SavedMemory, IsKeptOnTheHostOnlyIfTheGpuHasNoRoom) {
  constexpr int kInts = 1 << 19;
  for (const bool has_room : {true, false}) {
    options.environment[fake::kMemoryVariable] = has_room ? "1024" : "64";
    run_scenario("once", kInts);
    EXPECT_EQ(printed(), "12x100 1x524188\n");
    EXPECT_THAT(loaded_sums(), ElementsAre(100));
    EXPECT_TRUE(launch(1).timing);
    EXPECT_EQ(notices(1).find("no room for a copy of 3 MiB") == std::string::npos, has_room) << notices(1);
  }
}

TEST_F(SavedMemory, IsPutBackWhenATallyGivesUpAndOnlyTheProgramRunsABadKernelUnchecked) {
  run_unchecked("once", 96);
  EXPECT_THAT(passes(), ElementsAre("tally", "count", "trace"));
  EXPECT_THAT(loaded_sums(), ElementsAre(96));
  EXPECT_THAT(launch(1).findings,
              Contains(Field(&Finding::message, "Thread 32 of block 1 reads data[96], but data has 96 elements.")));
  EXPECT_FALSE(launch(1).timing);
  // The program's own launch then faults as it would alone.
  EXPECT_EQ(driver.calls["cuLaunchKernel"], 1);
  EXPECT_THAT(driver.violations, ElementsAre("queued work: an access of memory that is not allocated"));
  EXPECT_EQ(printed(), "copy 700\n");
}

TEST_F(SavedMemory, IsPutBackWhicheverAllocationOrLaunchOfTheEnginesFails) {
  run_scenario("pinned");
  const std::map<std::string, int> calls = driver.calls;
  // The program's own allocations come first.
  for (const auto& [function, first] :
       {std::pair("cuMemAlloc", 3), {"cuLaunchKernelEx", 1}, {"cuStreamCreate", 1}, {"cuEventCreate", 1}}) {
    ASSERT_GE(calls.at(function), first);
    for (int call = first; call <= calls.at(function); ++call) {
      SCOPED_TRACE(options.environment[fake::kFailVariable] = function + (" " + std::to_string(call)));
      run_scenario("pinned");
      EXPECT_EQ(printed(), "12x32\n52x32\n");
      EXPECT_THAT(launch(1).findings, IsEmpty());
      if (launch(1).traces.empty()) {
        EXPECT_THAT(notices(1), HasSubstr("out of memory"));
      }
    }
  }
}

TEST_F(SavedMemory, AFaultInAPassIsReportedAndTheProgramHearsOfItFromItsOwnCalls) {
  options.environment[fake::kFaultVariable] = "schedule";
  run_unchecked("twice");
  EXPECT_THAT(passes(), ElementsAre("tally", "schedule"));
  EXPECT_THAT(launch(1).findings,
              ElementsAre(Field(&Finding::message, HasSubstr("failed on the GPU: an illegal memory access"))));
  EXPECT_EQ(printed(), "copy 700\n");
  EXPECT_EQ(recording.end()->outcome, Outcome::Exited);
  EXPECT_THAT(driver.violations, IsEmpty());
}

TEST_F(SavedMemory, APassThatNeverEndsIsStoppedAndTheProgramNeverSeesItsWrites) {
  options.environment[fake::kHangVariable] = "tally";
  options.engine_settings.timeout_seconds = 0.2;
  run_unchecked("twice");
  EXPECT_THAT(launch(1).findings, ElementsAre(AllOf(Field(&Finding::kind, FindingKind(FindingKind::Timeout)),
                                                    Field(&Finding::lines, ElementsAre(fake::kEndlessLine)))));
  EXPECT_FALSE(launch(1).counts.value().complete);
  EXPECT_EQ(recording.end()->outcome, Outcome::Crashed);
  EXPECT_EQ(driver.calls["cuLaunchKernel"], 0);
  EXPECT_EQ(printed(), "");
  EXPECT_THAT(driver.violations, IsEmpty());
}

TEST_F(SavedMemory, CancelStopsAPassAndTheProgramNeverSeesItsWrites) {
  options.environment[fake::kHangVariable] = "tally";
  on_event = [](const Event& event, Session& session) {
    if (std::holds_alternative<Counts>(event)) session.send(Cancel{});
  };
  run_unchecked("twice");
  EXPECT_EQ(recording.end()->outcome, Outcome::Cancelled);
  EXPECT_THAT(launch(1).findings, ElementsAre(Field(&Finding::lines, ElementsAre(fake::kEndlessLine))));
  EXPECT_EQ(driver.calls["cuLaunchKernel"], 0);
  EXPECT_EQ(printed(), "");
}

TEST_F(SavedMemory, IsPutBackAfterAPassIsStoppedForADisplaysWatchdog) {
  options.environment[fake::kHangVariable] = "tally";
  options.environment["WARPGLASS_PASS_SECONDS"] = "0.05";
  run_scenario("pinned");
  EXPECT_THAT(notices(1), HasSubstr("watchdog"));
  EXPECT_THAT(passes(), Not(Contains("schedule")));
  EXPECT_EQ(printed(), "12x32\n52x32\n");
}

TEST_F(SavedMemory, WhatTheEngineKeepsDoesNotGrowWithTheLaunches) {
  run_scenario("often", 2);
  const auto left = driver.left;
  run_scenario("often", 20);
  EXPECT_TRUE(launch(20).counts);
  EXPECT_EQ(driver.left, left);
}

TEST_F(SavedMemory, NothingOfAContextIsUsedAfterItsReset) {
  run_scenario("reset");
  EXPECT_EQ(printed(), "12x100 1x28\n12x100 1x28\n");
  EXPECT_TRUE(launch(2).timing) << notices(2);
}

}  // namespace
}  // namespace wg::test
