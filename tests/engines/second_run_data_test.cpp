// Steps and cells of a launch that is over, from another run, and in a saved copy.
#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>
#include <thread>

#include "app/session/address_moves.h"
#include "app/session/constants/constant_trials.h"
#include "app/session/rerun.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/export/variables.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "core/trace/retell.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

class SecondRunData : public OnEngine {
 protected:
  /// ctest's limit ends a run that hangs.
  void await(Rerun& rerun, const std::function<bool()>& is_done) {
    while (!is_done()) {
      const std::optional<Rerun::Failure> failure = rerun.add_traces(recording);
      ASSERT_FALSE(failure) << failure->reason;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  void fetch(Rerun& rerun, std::uint32_t number, std::uint64_t block) {
    rerun.ask_steps(recording, {.launch = number, .blocks = {block}});
    rerun.ask_cells(
        recording,
        {.launch = number, .window = {.first_byte = 4 * kElement, .column_step = 4, .columns = 3, .cell_bytes = 4}});
    std::size_t answers = 0;
    await(rerun, [&] { return (answers += rerun.take_answered().size()) == 2; });
  }

  static void expect_data(const Recording& run, const Launch& of, ThreadId writer) {
    ASSERT_TRUE(of.steps.blocks.contains(writer.block));
    const nlohmann::json steps = nlohmann::json::parse(variables_json(run, of, writer).json).at("steps");
    const auto store = std::ranges::find_if(steps, [](const nlohmann::json& step) { return step.at("line") == 9; });
    ASSERT_NE(store, steps.end());
    EXPECT_EQ(store->at("variables"), (nlohmann::json{{"factor", 3}, {"i", kElement}}));
    EXPECT_EQ(store->at("pointers").at("mine"), (nlohmann::json{{"array", "data"}, {"offset", 4 * kElement}}));
    EXPECT_EQ(of.steps.arrays.at(0).base, run.launches().at(1).arrays.at(0).base);
    const CellFacts cell = facts_at(of, 0, 4 * kElement).value();
    std::array<std::uint32_t, 2> values{};
    std::memcpy(values.data(), cell.before.data(), 4);
    std::memcpy(&values[1], cell.after.data(), 4);
    EXPECT_THAT(values, testing::ElementsAre(2 * kElement, 3 * kElement));
    EXPECT_EQ(cell.writer, writer);
  }

  static constexpr std::uint32_t kElement = 777 * 64 + 37;
};

TEST_F(SecondRunData, ComeInTheFirstRunsAddressesForTrialsTooAndAreSaved) {
  const TempFolder folder;
  options.program_arguments = {folder.path() / "moved"};
  options.engine_settings = {.checksum_inputs = true, .keep_arrays = true};
  run_cleanly(program("strided.cu"));
  write_file(folder.path() / "moved", "");
  options.inputs = {program("strided.cu")};
  options.engine_settings.stop_at_launches = true;
  options.engine_settings.steps = UnaskedSteps::IfReady;
  Rerun rerun(options, [](SessionOptions chosen) { return open_session(std::move(chosen)); });
  fetch(rerun, 2, 777);
  rerun.try_shape(recording, {.launch = 2, .trial = kFirstTrial, .grid = {4096, 1, 1}, .block = {32, 1, 1}});
  await(rerun, [&] { return recording.trials().contains(kFirstTrial); });
  // A new second run has to make the trial again.
  rerun.cancel();
  fetch(rerun, kFirstTrial, 1555);

  Recording saved;
  for (Event& event : events_of(recording)) saved.apply(std::move(event));
  for (const Recording* run : {&recording, &saved}) {
    expect_data(*run, run->launches().at(1), {777, 37});
    expect_data(*run, run->trials().at(kFirstTrial), {1555, 5});
  }

  ConstantTrial trial{launch(2), recording.kernel_of(launch(2))};
  trial.launch.begin.trial = std::make_unique<Trial>(Trial{.of_launch = 2, .constant = "kCount"});
  for (Event& event : trial.events_for(saved)) saved.apply(std::move(event));
  EXPECT_TRUE(saved.trials().at(kFirstConstantTrial).steps.blocks.empty());
  EXPECT_FALSE(saved.trials().at(kFirstConstantTrial).cells.empty());
}

TEST(AddressMoves, MovePointerVariablesAndLeaveNumbersAndOtherSpaces) {
  constexpr std::uint64_t kFrom = 0x7f00'4000'0000;
  constexpr std::uint64_t kTo = 0x7e00'0000'0000;
  const auto at = [](std::uint64_t base) {
    return std::vector{Array{.name = "a", .space = Space::Global, .base = base, .bytes = 64, .origin = base}};
  };
  const Site store{.kind = SiteKind::Store, .space = Space::Local, .bytes = 8};
  const Twin twin{.sites = {store, store},
                  .marks = {Mark(0, 0, MarkKind::Value), Mark(1, 1, MarkKind::Value)},
                  .variables = {{.kind = VariableKind::Pointer, .bytes = 8}, {.bytes = 8}}};
  const auto words = [](std::initializer_list<std::uint64_t> values) {
    std::vector<std::uint32_t> all;
    for (const std::uint64_t value : values)
      all.insert(all.end(), {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value >> 32)});
    return all;
  };
  constexpr std::uint64_t kShared = kFrom - (1 << 30);
  BlockTrace trace{.warps = {{.events = {TraceEvent(0, 0, 7, 0, 0, 0, 2, Space::Local),
                                         TraceEvent(1, 1, 1, 0, 3, 6, 2, Space::Local)},
                              .addresses = {0, 0, 0, 0},
                              .values = words({kFrom + 72, kShared, 0, kFrom + 8})}}};
  AddressMoves(at(kFrom), at(kTo)).move(trace, twin.sites, &twin);
  EXPECT_EQ(trace.warps[0].values, words({kTo + 72, kShared, 0, kFrom + 8}));
}

}  // namespace
}  // namespace wg::test
