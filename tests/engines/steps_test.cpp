// Blocks as their kernels' twins run them.
#include <map>

#include "core/analysis/steps/launch_steps.h"
#include "tests/engines/values_fixture.h"

namespace wg::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::SizeIs;

class TwinSteps : public WithValues {
 protected:
  /// The last value that the thread has given to a variable of that name.
  [[nodiscard]] int last_value(const Launch& launch, ThreadId thread, const std::string& name) const {
    const LaunchSteps steps(recording, launch, {thread.block}, true);
    std::map<std::string, int> values;
    for (std::size_t step = 0; step < steps.of(thread).size(); ++step) {
      for (const auto& [variable, bits] : steps.variables_after(thread, step))
        values[recording.twin_of(launch)->variables[variable].name] = static_cast<int>(bits);
    }
    return values.at(name);
  }
};

TEST_F(TwinSteps, StartFromTheLaunchsMemoryAndChangeNothing) {
  options.engine_settings.steps = UnaskedSteps::Always;
  run_values("steps");
  EXPECT_EQ(printed(), "weighed 100\n373 5120 5\n");
  for (const Launch& each : recording.launches()) EXPECT_THAT(each.findings, IsEmpty()) << each.begin.launch;

  ASSERT_THAT(launch(1).steps.blocks, SizeIs(5)) << launch(1).steps.remark;
  for (std::uint32_t i = 0; i < 40; ++i) {
    EXPECT_EQ(last_value(launch(1), {i / 8, i % 8}, "old"), i);
    EXPECT_EQ(last_value(launch(1), {i / 8, i % 8}, "weighed"), (i * std::array{2, 3, 5, 7}[i % 4] + 100));
  }
  if (recording.device()->simulated) {
    EXPECT_THAT(launch(2).steps.blocks, ElementsAre(Key(0), Key(20), Key(39)));
    EXPECT_EQ(last_value(launch(2), {39, 0}, "ticket"), 39 * 128);
  } else {
    // A GPU also traces the first block's neighbour, to look for races.
    EXPECT_THAT(launch(2).steps.blocks, ElementsAre(Key(0), Key(1), Key(20), Key(39)));
  }
  EXPECT_EQ(last_value(launch(7), {4399, 255}, "old"), (4400 * 256 - 1) % 97);
  int sum = 0;
  for (int k = 0; k < 600; ++k) sum = sum * 3 % 1001 + k;
  EXPECT_EQ(last_value(launch(5), {0, 31}, "sum"), sum);

  for (const std::size_t alike : {1, 2, 5, 7}) EXPECT_EQ(launch(alike).steps.remark, "");
  for (const std::size_t unlike : {3, 6})
    EXPECT_THAT(launch(unlike).steps.remark, AllOf(HasSubstr("leaves 70 in out[3]"), HasSubstr("kernel leaves 3.")));
  EXPECT_NE(launch(4).steps.remark, "");
  const auto is_twin = [](const Event& event) { return std::holds_alternative<Twin>(event); };
  EXPECT_EQ(std::ranges::count_if(told, is_twin), 5);
}

TEST_F(TwinSteps, ComeOnRequestForALaunchAndItsTrials) {
  run_values("large", {AskSteps{.launch = 1, .blocks = {3071, 1 << 20, 70, 70}}, AskSteps{.launch = 7, .blocks = {0}},
                       TryShape{.launch = 1, .trial = kFirstTrial, .grid = {32, 96, 1}, .block = {32, 8, 1}},
                       AskSteps{.launch = kFirstTrial, .blocks = {33}}});
  ASSERT_THAT(launch(1).steps.blocks, ElementsAre(Key(70), Key(3071))) << launch(1).steps.remark;
  EXPECT_EQ(launch(1).steps.remark, "");
  EXPECT_EQ(last_value(launch(1), {3071, 255}, "shade"), 3 * 1023 + 767);
  EXPECT_THAT(launch(1).steps.arrays.at(0).extents, ElementsAre(768, 1024));
  EXPECT_EQ(last_value(recording.trials().at(kFirstTrial), {33, 34}, "shade"), 3 * 34 + 9);
}

}  // namespace
}  // namespace wg::test
