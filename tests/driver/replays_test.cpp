// Replays of a stopped launch: their verdicts, and that the program never notices them.
#include <cstdint>

#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Replays : public OnFakeDriver {
 protected:
  [[nodiscard]] const Verdict& verdict(std::uint32_t trial) const {
    return recording.trials().at(trial).verdict.value();
  }
};

TEST_F(Replays, AShapeThatCoversTheSameElementsGivesTheSameOutput) {
  const std::uint32_t narrow = ask_for_trial(4, 32);
  const std::uint32_t wide = ask_for_trial(1, 256);
  run_scenario("twice");
  for (const std::uint32_t trial : {narrow, wide}) {
    EXPECT_EQ(verdict(trial).result, Result::Same);
    EXPECT_THAT(verdict(trial).message, HasSubstr("the same 100 elements"));
  }
  EXPECT_EQ(recording.trials().at(narrow).schedule.value().sm.size(), 4U);
  EXPECT_THAT(loaded_sums(), ElementsAre(100 * 1, 100 * 12));
  EXPECT_EQ(printed(), "123x100 1x28\n");
}

TEST_F(Replays, AShapeThatIsTooSmallLeavesElementsUnwritten) {
  const std::uint32_t trial = ask_for_trial(1, 64);
  run_scenario("twice");
  EXPECT_EQ(verdict(trial).result, Result::Differs);
  const ArrayDifference& difference = verdict(trial).arrays.at(0);
  EXPECT_EQ(difference.missing, 36U);
  EXPECT_EQ(difference.changed + difference.extra, 0U);
  EXPECT_EQ(difference.examples.at(0), ElementDifference(64, 12, 1, true, false));
  EXPECT_EQ(printed(), "123x100 1x28\n");
}

TEST_F(Replays, OtherValuesDifferAndAnOverrunFailsWithoutRunningUnchecked) {
  const std::uint32_t other = ask_for_trial(4, 32);
  const std::uint32_t overrun = ask_for_trial(3, 64);
  run_scenario("numbered", 2);
  EXPECT_EQ(verdict(other).result, Result::Differs);
  EXPECT_EQ(verdict(other).arrays.at(0).changed, 64U);
  EXPECT_EQ(verdict(other).arrays.at(0).examples.at(0), ElementDifference(32, 32, 0, true, true));
  EXPECT_EQ(verdict(overrun).result, Result::Failed);
  EXPECT_THAT(verdict(overrun).message, HasSubstr("out[128], but out has 128 elements"));
  EXPECT_EQ(printed(), "last 63\n");
}

TEST_F(Replays, AnImpossibleShapeIsNotLaunchedAndSharedMemoryIsAllowedForATrialAlone) {
  const std::uint32_t impossible = ask_for_trial(1, 2048);
  const std::uint32_t large = ask_for_trial(1, 128, 100 << 10);
  run_unchecked("shaped", 128);
  EXPECT_EQ(verdict(impossible).result, Result::Failed);
  EXPECT_EQ(verdict(large).result, Result::Same) << verdict(large).message;
  EXPECT_EQ(printed(), "launch 0\nshared 1\n12x100 1x28\n");
  EXPECT_THAT(driver.violations,
              ElementsAre("cuLaunchKernel: a launch with more shared memory than its function is allowed"));
}

TEST_F(Replays, ATrialThatNeverEndsIsStoppedAndUndone) {
  options.environment[fake::kHangVariable] = "4x32";
  options.engine_settings.timeout_seconds = 0.2;
  const std::uint32_t endless = ask_for_trial(4, 32);
  const std::uint32_t next = ask_for_trial(1, 128);
  run_scenario("twice");
  EXPECT_EQ(verdict(endless).result, Result::Failed);
  EXPECT_THAT(verdict(endless).message, HasSubstr("this trial was stopped"));
  EXPECT_EQ(verdict(next).result, Result::Same);
  EXPECT_THAT(loaded_sums(), ElementsAre(100 * 1, 100 * 12));
  EXPECT_EQ(printed(), "123x100 1x28\n");
}

TEST_F(Replays, ATrialThatSpoilsTheContextEndsTheProgramAndSaysSo) {
  options.environment[fake::kFaultVariable] = "4x32";
  const std::uint32_t trial = ask_for_trial(4, 32);
  run_unchecked("twice");
  EXPECT_EQ(verdict(trial).result, Result::Failed);
  EXPECT_EQ(recording.end()->outcome, Outcome::Crashed);
  EXPECT_THAT(recording.end()->message, HasSubstr("ended by a trial of launch 1"));
  EXPECT_EQ(printed(), "");
  EXPECT_THAT(driver.violations, IsEmpty());
}

TEST_F(Replays, ABlockIsTracedOnRequestInTheLaunchsOwnShapeAfterATrial) {
  run_scenario("numbered", 8);
  ASSERT_THAT(launch(1).traces, Not(Contains(testing::Key(2))));
  ask_for_trial(16, 32);
  commands.emplace_back(TraceBlock{.launch = 1, .block = 2});
  run_scenario("numbered", 8);
  EXPECT_EQ(launch(1).traces.at(2).warps.at(1).values.back(), 63U);
  EXPECT_EQ(printed(), "last 63\n");
}

TEST_F(Replays, KeepTheAttributesThatBearOnTheKernelAndTheProgramsLaunchKeepsAll) {
  for (const int in_graph : {0, 1}) {
    run_scenario("with_attributes", in_graph);
    EXPECT_EQ(printed(), "12x128\n");
    ASSERT_GT(driver.runs.size(), 1U);
    EXPECT_EQ(driver.runs.back().attributes, 2);
    driver.runs.pop_back();
    EXPECT_THAT(driver.runs, testing::Each(testing::Field(&KernelRun::attributes, 1)));
  }
}

TEST_F(Replays, AChecksumIsOfTheInputsAndNotOfWhatAReplayLeft) {
  options.engine_settings.checksum_inputs = true;
  // Times ten, the top bit is lost.
  const auto checksum_with = [&](int first) {
    run_scenario("starting_with", first);
    EXPECT_EQ(printed(), "12x100 1x28\n");
    return launch(1).input_checksum.value();
  };
  const std::uint64_t of_ones = checksum_with(1);
  EXPECT_NE(checksum_with(INT32_MIN + 1), of_ones);
  EXPECT_EQ(checksum_with(1), of_ones);
}

}  // namespace
}  // namespace wg::test
