// Cells and steps, where a GPU makes them harder to get than the CPU engine does.
#include <cstring>
#include <optional>
#include <string>

#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/steps/launch_steps.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

class GpuValues : public OnEngine {
 protected:
  /// The last value that the thread's variable had.
  [[nodiscard]] std::optional<std::uint64_t> last_value(std::size_t number, ThreadId thread,
                                                        const std::string& name) const {
    if (!launch(number).steps.blocks.contains(thread.block)) return std::nullopt;
    const LaunchSteps steps(recording, launch(number), {thread.block}, true);
    std::optional<std::uint64_t> last;
    for (std::size_t step = 0; step < steps.of(thread).size(); ++step) {
      for (const Binding& binding : steps.variables_after(thread, step)) {
        if (steps.twin()->variables[binding.variable].name == name) last = binding.bits;
      }
    }
    return last;
  }

  [[nodiscard]] const std::string& remark(std::size_t number) const { return launch(number).steps.remark; }

  template <class T>
  [[nodiscard]] static T value_after(const CellFacts& facts) {
    T value;
    std::memcpy(&value, facts.after.data(), sizeof value);
    return value;
  }
};

TEST_F(GpuValues, ATwinSharesTheProgramsMemoryAndNeverHarmsIt) {
  options.engine_settings.keep_arrays = true;
  options.engine_settings.steps = UnaskedSteps::Always;
  run_cleanly(program("twin_limits.cu"));
  EXPECT_EQ(printed(), "once\n24\n5\n50000\n21\n27\n1025\n11\n101\n499999\n21\nstock 7 4, stack as it was\n");
  EXPECT_EQ(last_value(1, {0, 0}, "seen"), 21U) << remark(1);
  EXPECT_EQ(last_value(1, {0, 0}, "fetched"), 3U);
  EXPECT_EQ(last_value(2, {0, 0}, "odd"), 5U) << remark(2);
  EXPECT_THAT(remark(3), testing::HasSubstr("deeper than its stack allows"));
  EXPECT_EQ(last_value(4, {0, 0}, "result"), 21U) << remark(4);
  // The program's pointer may have the same value as the twin's, since those are relative to their modules.
  if (remark(5).empty()) {
    EXPECT_EQ(last_value(5, {0, 0}, "value"), 9U);
  } else {
    EXPECT_THAT(remark(5), testing::HasSubstr("through a pointer"));
  }
  EXPECT_EQ(last_value(6, {0, 1023}, "picked"), 1025U) << remark(6);
  EXPECT_TRUE(launch(7).steps.blocks.at(0).warps.at(0).capped);
  EXPECT_EQ(last_value(8, {0, 5}, "next"), 101U) << remark(8);
  EXPECT_EQ(last_value(9, {499'999, 3}, "mine"), 499'999U) << remark(9);
  EXPECT_THAT(launch(9).steps.arrays, testing::Contains(testing::Field(&Array::name, "staged")));
  EXPECT_EQ(last_value(10, {0, 0}, "swapped"), 21U) << remark(10);
  for (const std::size_t number : {1, 2, 4, 6, 8, 9, 10}) EXPECT_EQ(remark(number), "") << number;
}

TEST_F(GpuValues, AWriterIsTheLaneWhoseValueStayedAndUnseenUsesAreUnknown) {
  options.engine_settings.keep_arrays = true;
  run(program("unseen_cells.cu"));
  EXPECT_THAT(launch(1).findings, testing::Contains(testing::Field(&Finding::kind, "race")));
  for (std::uint64_t word = 0; word < 4; ++word) {
    const CellFacts facts = facts_at(launch(1), 0, word * sizeof(int)).value();
    EXPECT_EQ(facts.writer.value().thread, value_after<std::uint32_t>(facts));
    EXPECT_EQ(facts.state, cell_state::kWritten | cell_state::kWrittenAgain | cell_state::kManyWriters);
  }
  const CellFacts stored = facts_at(launch(2), 0, 255 * sizeof(float)).value();
  EXPECT_EQ(value_after<float>(stored), 2.5F);
  EXPECT_EQ(stored.state, cell_state::kSetBefore | cell_state::kWritten);
  EXPECT_EQ(stored.writer.value().thread, 31);
  EXPECT_EQ(facts_at(launch(2), 0, 256 * sizeof(float)).value().state, cell_state::kSetBefore);
  if (recording.device()->compute_major < 8) return;
  EXPECT_EQ(facts_at(launch(3), 0, 256 * sizeof(float)).value().state,
            cell_state::kSetBefore | cell_state::kUsesUnknown);
}

}  // namespace
}  // namespace wg::test
