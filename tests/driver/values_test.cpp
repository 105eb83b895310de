// The host's part of the cells pass, of whole traces and of twins.
#include <algorithm>
#include <cstring>

#include "core/analysis/arrays/kept_cells.h"
#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

class KeptValues : public OnFakeDriver {
 protected:
  void SetUp() override {
    OnFakeDriver::SetUp();
    options.engine_settings.keep_arrays = true;
  }

  [[nodiscard]] CellFacts int_at(std::size_t number, std::size_t array, std::uint64_t element) const {
    return facts_at(launch(number), array, element * sizeof(int)).value();
  }

  [[nodiscard]] static int int_in(std::span<const std::uint8_t> bytes) {
    int value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::vector<KernelRun> runs_of(const std::string& pass) const {
    std::vector<KernelRun> runs = driver.runs;
    std::erase_if(runs, [&](const KernelRun& each) { return each.pass != pass; });
    return runs;
  }
};

TEST_F(KeptValues, OneReplayGivesEachCellsValuesWriterAndReads) {
  run_scenario("twice");
  EXPECT_EQ(printed(), "123x100 1x28\n");
  EXPECT_EQ(runs_of("cells").size(), 2U);
  const CellFacts written = int_at(2, 0, 99);
  EXPECT_EQ(int_in(written.before), 12);
  EXPECT_EQ(int_in(written.after), 123);
  EXPECT_EQ(written.writer, (ThreadId{1, 35}));
  EXPECT_EQ(written.reads, 1U);
  EXPECT_EQ(written.state, cell_state::kSetBefore | cell_state::kWritten);
  EXPECT_EQ(int_at(2, 0, 100).state, cell_state::kSetBefore);
}

TEST_F(KeptValues, AWindowOfALargeArrayIsReadOnRequest) {
  commands.emplace_back(AskCells{
      .launch = 1,
      .window = {.first_byte = 8, .column_step = 28, .row_step = 200, .columns = 3, .rows = 3, .cell_bytes = 4}});
  run_scenario("once", 100'000);
  EXPECT_EQ(printed(), "12x100 1x99900\n");
  ASSERT_EQ(launch(1).cells.size(), 2U);
  const KeptCells& asked = launch(1).cells.back();
  EXPECT_EQ(facts_of(asked, 5, launch(1).begin).writer, (ThreadId{1, 2}));
  EXPECT_EQ(int_in(facts_of(asked, 5, launch(1).begin).after), 12);
  EXPECT_EQ(int_in(facts_of(asked, 6, launch(1).begin).after), 1);
}

TEST_F(KeptValues, ATrialHasWritersOfItsOwnAndAllItsBlocksAreTracedInOneReplay) {
  const std::uint32_t trial = ask_for_trial(128, 1);
  run_scenario("twice");
  EXPECT_EQ(printed(), "123x100 1x28\n");
  const Launch& tried = recording.trials().at(trial);
  EXPECT_EQ(facts_at(tried, 0, 70 * sizeof(int)).value().writer, (ThreadId{70, 0}));
  ASSERT_EQ(tried.traces.size(), 128U);
  EXPECT_EQ(tried.traces.at(99).warps.at(0).values, (std::vector<std::uint32_t>{1, 12}));
  // The other is for the checks.
  EXPECT_EQ(std::ranges::count(runs_of("trace"), "128x1", &KernelRun::shape), 2);
}

TEST_F(KeptValues, ALaunchGoesOnWithoutThemIfTheGpuHasNoRoomOrTheirPassHangs) {
  run_scenario("once", 20'000);
  options.environment[fake::kFailVariable] = "cuMemAlloc " + std::to_string(driver.calls.at("cuMemAlloc"));
  run_scenario("once", 20'000);
  EXPECT_THAT(notices(1), testing::HasSubstr("could not be kept: out of memory"));
  EXPECT_EQ(printed(), "12x100 1x19900\n");

  options.environment.erase(fake::kFailVariable);
  options.environment[fake::kHangVariable] = "cells";
  options.engine_settings.timeout_seconds = 0.1;
  run_scenario("twice");
  EXPECT_THAT(notices(1), testing::HasSubstr("could not be kept"));
  EXPECT_EQ(printed(), "123x100 1x28\n");
}

TEST_F(KeptValues, ATwinIsLoadedOnceAndWorksOnTheProgramsVariable) {
  run_scenario("variable");
  const int own_modules = driver.calls.at("cuModuleLoadData");
  options.engine_settings.steps = UnaskedSteps::Always;
  run_scenario("variable");
  EXPECT_EQ(printed(), "123x1\n");
  EXPECT_EQ(driver.calls.at("cuModuleLoadData"), own_modules + 1);
  const auto has_loaded = [](int value) { return testing::Field(&KernelRun::loaded_sum, value); };
  EXPECT_THAT(runs_of("twin"), testing::ElementsAre(has_loaded(1), has_loaded(12))) << launch(1).steps.remark;

  options.environment[fake::kFailVariable] = "cuModuleLoadData " + std::to_string(own_modules + 1);
  run_scenario("variable");
  EXPECT_THAT(launch(1).steps.remark, testing::HasSubstr("out of memory"));
  EXPECT_EQ(printed(), "123x1\n");
}

TEST_F(KeptValues, OnlyTheAskedBlocksOfATwinRunAndOneThatHangsIsUndone) {
  options.engine_settings.steps = UnaskedSteps::Always;
  options.environment[fake::kHangVariable] = "twin";
  const std::uint32_t trial = ask_for_trial(100, 64);
  run_scenario("twice");
  EXPECT_EQ(printed(), "123x100 1x28\n");
  EXPECT_THAT(recording.trials().at(trial).steps.blocks, testing::ElementsAre(testing::Key(0)));
  const std::vector<KernelRun> twins = runs_of("twin");
  EXPECT_THAT(twins, testing::Contains(testing::AllOf(testing::Field(&KernelRun::shape, "100x64"),
                                                      testing::Field(&KernelRun::loaded_sum, 64))));
}

}  // namespace
}  // namespace wg::test
