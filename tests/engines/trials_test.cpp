// Trials of other shapes: their verdicts, and that the program never notices them.
#include <map>

#include "core/analysis/costs/shapes.h"
#include "core/trace/lanes.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

/// Threads, dynamic shared bytes, and the blocks that were measured on one SM of an H200.
struct Residency {
  std::uint32_t threads, shared_bytes, blocks;
};
constexpr std::array<Residency, 9> kResidencies{{{32, 0, 32},
                                                 {96, 0, 21},
                                                 {128, 0, 16},
                                                 {384, 0, 5},
                                                 {768, 0, 2},
                                                 {1024, 0, 2},
                                                 {128, 32768, 6},
                                                 {128, 49152, 4},
                                                 {128, 200000, 1}}};

class Trials : public OnEngine {
 protected:
  /// A grid of zeros covers the launch's threads. Returns the trial's number.
  std::uint32_t ask(TryShape shape) {
    shape.trial = next_++;
    commands_[shape.launch].emplace_back(shape);
    return shape.trial;
  }
  void ask_for_trace(std::uint32_t launch, TraceBlock block) { commands_[launch].emplace_back(block); }

  void run_trials(const std::filesystem::path& source) {
    options.engine_settings.stop_at_launches = true;
    std::uint32_t answered = 0;
    run(source, [&](const Event& event, Session& session) {
      const auto* stop = std::get_if<Stopped>(&event);
      if (stop == nullptr || std::exchange(answered, stop->launch) == stop->launch) return;
      for (Command command : commands_[stop->launch]) {
        if (auto* shape = std::get_if<TryShape>(&command); shape != nullptr && shape->grid == Dim3{})
          shape->grid = covering_grid(launch(stop->launch).begin, shape->block);
        session.send(command);
      }
      session.send(Resume{});
    });
    EXPECT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
    EXPECT_EQ(recording.end()->exit_code, 0);
  }

  void run_shapes() {
    run_trials(program("shapes.cu"));
    EXPECT_EQ(printed(),
              "counted 1\ntotal 1066\ncleared by 10\nunasked cudaErrorInvalidValue\nopted in cudaSuccess\ntotal 16\n");
  }

  /// Checks the verdict, and that just the trials that ran cleanly on a GPU have a time.
  const Launch& expect(std::uint32_t number, Result result, const std::string& words = "") {
    const Launch& trial = recording.trials().at(number);
    EXPECT_TRUE(trial.ended);
    EXPECT_EQ(trial.verdict.value().result, result) << trial.verdict->message;
    EXPECT_THAT(trial.verdict->message, HasSubstr(words));
    EXPECT_EQ(trial.timing.has_value(), result != Result::Failed && options.engine == EngineChoice::Gpu);
    return trial;
  }

  void expect_failure(std::uint32_t number, const char* kind, const std::string& words = "") {
    EXPECT_THAT(expect(number, Result::Failed, words).findings, Contains(Field(&Finding::kind, kind)));
  }

  [[nodiscard]] bool is_hopper() const { return recording.device()->compute_major == 9; }

 private:
  std::uint32_t next_ = kFirstTrial;
  std::map<std::uint32_t, std::vector<Command>> commands_;
};

TEST_F(Trials, SaxpyIsTheSameInEveryShapeAndHasTheMeasuredResidencies) {
  run_cleanly(example("saxpy.cu"));
  const std::string undisturbed = printed();
  for (const Residency& each : kResidencies)
    ask({.launch = 2, .block = {each.threads, 1, 1}, .dynamic_shared_bytes = each.shared_bytes});
  for (const Dim3 block : sweep_blocks(launch(1).begin)) ask({.launch = 1, .block = block});
  run_trials(example("saxpy.cu"));
  EXPECT_EQ(printed(), undisturbed);
  if (!is_hopper()) GTEST_SKIP() << "the residencies are those of compute capability 9";

  ASSERT_EQ(recording.trials().size(), kResidencies.size() + 32);
  for (const auto& [number, trial] : recording.trials()) {
    expect(number, Result::Same, "the same 100,003 elements");
    EXPECT_FALSE(trial.schedule || trial.footprints || !trial.traces.empty());
    EXPECT_EQ(totals_of(recording.kernel_of(trial), trial.counts.value()).global_store.lanes, 100003);
  }
  for (std::uint32_t i = 0; i < kResidencies.size(); ++i)
    EXPECT_EQ(recording.trials().at(kFirstTrial + i).begin.occupancy->blocks_per_sm, kResidencies[i].blocks);
  EXPECT_EQ(launch(1).begin.suggested_threads, 1024);
  EXPECT_EQ(launch(1).begin.max_threads, 1024);
  EXPECT_EQ(launch(1).begin.max_dynamic_shared_bytes, 232448);
}

TEST_F(Trials, SchedulesShowAsManyBlocksOnAnSmAsTheOccupancySays) {
  if (options.engine == EngineChoice::Gpu) options.program_arguments = {"400000"};
  for (const Residency& each : kResidencies) {
    ask({.launch = 5,
         .grid = {300 * each.blocks, 1, 1},
         .block = {each.threads, 1, 1},
         .dynamic_shared_bytes = each.shared_bytes,
         .detailed = true});
  }
  run_shapes();
  if (!is_hopper()) GTEST_SKIP() << "the residencies are those of compute capability 9";
  for (const auto& [number, trial] : recording.trials()) {
    const Schedule& schedule = trial.schedule.value();
    const std::uint64_t first_end = std::ranges::min(schedule.end_ns);
    std::vector<std::uint32_t> resident(recording.device()->sm_count);
    for (std::size_t block = 0; block < schedule.sm.size(); ++block)
      resident[schedule.sm[block]] += schedule.start_ns[block] < first_end ? 1 : 0;
    EXPECT_THAT(resident, testing::Each(kResidencies[number - kFirstTrial].blocks));
    EXPECT_THAT(resident, testing::Each(trial.begin.occupancy->blocks_per_sm));
  }
}

// All three kernels step by TILE, so the covering grid runs each of them off its arrays.
TEST_F(Trials, TransposeFailsOrDiffersUnlessItsBlockIsItsTile) {
  run_cleanly(example("transpose.cu"));
  const std::string undisturbed = printed();
  std::vector<std::uint32_t> covering;
  std::vector<std::uint32_t> held;
  for (const std::uint32_t number : {1, 2, 3}) {
    covering.push_back(ask({.launch = number, .block = {16, 16, 1}}));
    held.push_back(ask({.launch = number, .grid = {16, 16, 1}, .block = {16, 16, 1}}));
  }
  const std::uint32_t quarter = ask({.launch = 3, .grid = {8, 8, 1}, .block = {32, 32, 1}});
  const std::uint32_t own = ask({.launch = 3, .block = {32, 32, 1}});
  const std::uint32_t wide = ask({.launch = 2, .grid = {1, 1, 1}, .block = {64, 16, 1}});
  const std::uint32_t huge = ask({.launch = 2, .block = {64, 64, 1}});
  run_trials(example("transpose.cu"));
  EXPECT_EQ(printed(), undisturbed);

  for (const std::uint32_t number : covering) expect_failure(number, "out_of_bounds");
  for (const std::uint32_t number : held) expect(number, Result::Differs, "leaves 196,608 elements unwritten");
  expect(own, Result::Same);
  expect_failure(wide, "out_of_bounds", "but tile has 32 × 32 elements");
  expect_failure(huge, "invalid_launch", "3072 too many");

  // The second launch has left the right answer, so only the set of written bytes tells.
  const Launch& trial = expect(quarter, Result::Differs);
  ASSERT_EQ(trial.verdict->arrays.size(), 1);
  const ArrayDifference& out = trial.verdict->arrays[0];
  EXPECT_EQ(trial.arrays[out.array].name, "out");
  EXPECT_THAT((std::vector{out.changed, out.missing, out.extra}), ElementsAre(0, 196608, 0));
  ASSERT_EQ(out.elements_per_part, 256);
  EXPECT_THAT(std::span(out.parts).first(3), ElementsAre(0, 256, 0));
  const ElementDifference& first = out.examples.at(0);
  EXPECT_EQ(first, ElementDifference(256, first.expected(), first.expected(), true, false));
}

TEST_F(Trials, AHangIsStoppedAndUndoneWithNoTimeoutGiven) {
  const std::uint32_t hang = ask({.launch = 1, .grid = {1, 1, 1}, .block = {128, 1, 1}, .detailed = true});
  const std::uint32_t after = ask({.launch = 1, .grid = {1, 1, 1}, .block = {32, 1, 1}});
  const std::uint32_t endless = ask({.launch = 1, .grid = {1U << 30, 60000, 1}, .block = {64, 1, 1}});
  run_shapes();
  expect_failure(hang, "timeout", "this trial was stopped");
  expect(after, Result::Same);
  expect(endless, Result::Failed, "too large");
}

TEST_F(Trials, OnlyRoundingCountsAsReordering) {
  const auto sum_with = [&](std::uint32_t threads, std::uint32_t floats, std::uint32_t blocks = 0) {
    return ask({.launch = 2,
                .grid = blocks == 0 ? Dim3{} : Dim3{blocks, 1, 1},
                .block = {threads, 1, 1},
                .dynamic_shared_bytes = 4 * floats});
  };
  const std::uint32_t serial = sum_with(1, 1);
  const std::uint32_t odd = sum_with(96, 96);
  const std::uint32_t short_grid = sum_with(256, 256, 78);
  const std::uint32_t overrun = sum_with(512, 256);
  const std::uint32_t large = sum_with(256, 30000);
  const std::uint32_t too_large = sum_with(256, 300000);
  const std::uint32_t last_bit = ask({.launch = 4, .block = {64, 1, 1}});
  run_shapes();
  EXPECT_EQ(expect(serial, Result::Reordered, "another order").verdict->arrays.at(0).changed, 1);
  expect(odd, Result::Differs, "other values to 1 element");
  expect(short_grid, Result::Differs);
  expect_failure(overrun, "out_of_bounds", "part[");
  expect_failure(too_large, "invalid_launch", "dynamic shared memory");
  expect(last_bit, Result::Differs);
  if (is_hopper()) {
    EXPECT_LE(recording.trials().at(large).verdict.value().result, Result::Reordered);
  }
}

TEST_F(Trials, NoShapeIsRightThatTheChecksHaveSomethingAgainst) {
  const std::uint32_t racing = ask({.launch = 1, .block = {128, 1, 1}});
  const std::uint32_t own = ask({.launch = 1, .block = {32, 1, 1}});
  const std::uint32_t unzeroed = ask({.launch = 2, .grid = {1, 1, 1}, .block = {64, 1, 1}});
  const std::uint32_t zeroed = ask({.launch = 2, .grid = {1, 1, 1}, .block = {256, 1, 1}});
  const std::uint32_t parted = ask({.launch = 5, .grid = {1, 1, 1}, .block = {64, 1, 1}});
  const std::uint32_t flagged = ask({.launch = 6, .block = {256, 1, 1}});
  const std::uint32_t unfilled = ask({.launch = 7, .grid = {1, 1, 1}, .block = {32, 1, 1}});
  run_trials(program("lucky_shapes.cu"));
  expect_failure(unfilled, "uninitialized_read", "scratch[63]");
  expect_failure(racing, "race", "No __syncthreads()");
  expect_failure(unzeroed, "uninitialized_read", "bins[127]");
  expect_failure(parted, "barrier_divergence");
  for (const std::uint32_t number : {own, zeroed, flagged}) EXPECT_TRUE(expect(number, Result::Same).verdict->checked);
}

TEST_F(Trials, AShapeThatLeavesInputUnreadDiffersHoweverCloseItsOutputIs) {
  const std::uint32_t dropping = ask({.launch = 3, .block = {96, 1, 1}});
  const std::uint32_t whole = ask({.launch = 3, .block = {128, 1, 1}});
  const std::uint32_t lucky = ask({.launch = 4, .block = {96, 1, 1}});
  const std::uint32_t sound = ask({.launch = 4, .block = {64, 1, 1}});
  const std::uint32_t search = ask({.launch = 8, .grid = {1, 1, 1}, .block = {32, 1, 1}});
  run_trials(program("lucky_shapes.cu"));
  expect(search, Result::Same);
  // 43 blocks of 96 threads take 254 whole turns, and 11 blocks take 3.
  EXPECT_EQ(expect(dropping, Result::Differs, "never reads 64 elements of ‘in’").verdict->arrays.at(0).unread, 64);
  EXPECT_EQ(expect(lucky, Result::Differs, "only with these values").verdict->arrays.at(0).unread, 928);
  expect(whole, Result::Same);
  expect(sound, Result::Same);
}

TEST_F(Trials, AReductionThatSkipsAPartialResultDiffersEvenWhereThatChangesNothing) {
  const std::uint32_t skipping = ask({.launch = 9, .block = {96, 1, 1}});
  const std::uint32_t sound = ask({.launch = 9, .block = {64, 1, 1}});
  run_trials(program("lucky_shapes.cu"));
  // Halving 3 gives 1, so part[2] is left.
  expect(skipping, Result::Differs, "1 partial result in shared memory never reaches");
  expect(sound, Result::Same);
}

TEST_F(Trials, SingleBytesCountAndPrintfIsUnheard) {
  const std::uint32_t same = ask({.launch = 3, .block = {25, 1, 1}});
  const std::uint32_t fewer = ask({.launch = 3, .grid = {7, 1, 1}, .block = {7, 1, 1}});
  const std::uint32_t more = ask({.launch = 3, .block = {17, 1, 1}});
  const std::uint32_t mended = ask({.launch = 6, .block = {256, 1, 1}, .dynamic_shared_bytes = 1024});
  run_shapes();
  expect(same, Result::Same, "the same 50 elements");
  EXPECT_THAT(expect(fewer, Result::Differs).verdict->arrays.at(0).examples,
              ElementsAre(ElementDifference(49, 0, 0, true, false)));
  EXPECT_THAT(expect(more, Result::Differs).verdict->arrays.at(0).examples,
              ElementsAre(ElementDifference(50, 0, 0, false, true)));
  expect(mended, Result::Differs, "own launch has an error");
}

TEST_F(Trials, HaveDetailAndTracesInASecondRun) {
  options.engine_settings.only_launch = 2;
  const std::uint32_t number = ask({.launch = 2, .block = {96, 1, 1}, .detailed = true});
  const std::uint32_t later = ask({.launch = 2, .block = {512, 1, 1}});
  ask_for_trace(2, {.launch = number, .block = 700});
  ask_for_trace(2, {.launch = later, .block = 100000});
  ask_for_trace(2, {.launch = 2, .block = 1400});
  run_trials(example("saxpy.cu"));
  const Launch& trial = expect(number, Result::Same);
  EXPECT_EQ(trial.schedule.value().sm.size(), 1042);
  EXPECT_EQ(trial.footprints.value().arrays.size(), 2);
  ASSERT_THAT(trial.traces, ElementsAre(testing::Key(0), testing::Key(700)));
  EXPECT_THAT(recording.trials().at(later).traces, IsEmpty());

  // Thread 67200 is the first of both blocks, and must find the same y in both.
  const WarpTrace& tried = trial.traces.at(700).warps.at(0);
  const WarpTrace& own = launch(2).traces.at(1400).warps.at(0);
  const TraceEvent store = events(2, tried, SiteKind::Store, Space::Global).at(0);
  EXPECT_EQ(addresses_of(tried, store)[0], trial.arrays.at(1).base + 67200 * sizeof(float));
  EXPECT_EQ(tried.values, own.values);
}

}  // namespace
}  // namespace wg::test
